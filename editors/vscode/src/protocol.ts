// What tfshape adds to the Language Server Protocol.
import { NotificationType, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

/** A request about one file. */
export class FileRequest<T> extends RequestType<{ textDocument: TextDocumentIdentifier }, T, void> {}

/** Which schema a provider got. */
export interface ProviderSchema {
  name: string;
  address: string;
  origin: string;
  reason: string;
  trust: "exact" | "approximate" | "partial" | "editorOnly" | "pending" | "none";
  /** Whether the schema is one that comes with tfshape. */
  bundled: boolean;
  failure: string | null;
}

/** Of one module. */
export interface Schemas {
  providers: ProviderSchema[];
  /** What is not checked: a line of totals, and then one for each cause. Empty if all is. */
  unchecked: string[];
}

export const schemasRequest = new FileRequest<Schemas>("tfshape/schemas");

/** Whether a call of `templatefile` may read a file. */
export const isTemplateRequest = new RequestType<TextDocumentIdentifier, boolean, void>("tfshape/isTemplate");

/** Earlier answers to `schemasRequest` are out of date. */
export const schemasChanged = new NotificationType<object>("tfshape/schemasChanged");

/** The environments of the roots that use a file. */
export interface Environments {
  names: string[];
  /** The setting, which may name none of them. */
  chosen: string | null;
}

export const environmentsRequest = new FileRequest<Environments>("tfshape/environments");

/** A text to show beside a file. */
export interface Preview {
  title: string;
  language: string;
  text: string;
}

export const previewRequest = new FileRequest<Preview | null>("tfshape/preview");

/** Earlier answers to `environmentsRequest` and `previewRequest` are out of date. */
export const valuesChanged = new NotificationType<object>("tfshape/valuesChanged");
