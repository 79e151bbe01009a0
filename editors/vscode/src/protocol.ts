// What tfshape adds to the Language Server Protocol.
import { NotificationType, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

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

export const schemasRequest = new RequestType<{ textDocument: TextDocumentIdentifier }, Schemas, void>(
  "tfshape/schemas",
);

/** Earlier answers to `schemasRequest` are out of date. */
export const schemasChanged = new NotificationType<object>("tfshape/schemasChanged");
