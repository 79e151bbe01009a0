import path from "node:path";
import { fixture } from "./user.js";

/** The files of the fixture beside its component file, each with the line and the code of its one mistake. */
export const SIDE_FILES = [
  { name: "main.tfdeploy.hcl", line: 2, code: "unknown-argument" },
  { name: "site/main.tfquery.hcl", line: 2, code: "undeclared-reference" },
  { name: "site/main.tfmock.hcl", line: 1, code: "unknown-block" },
];

/** Line 3 is inside `required_providers`, and line 7 inside the backend. */
export const SETTINGS = 'terraform {\n  required_providers {\n\n  }\n\n  backend "s3" {\n\n  }\n}\n';

/** Returns the path of the stack's component file. */
export function copyStack(user) {
  return path.join(path.dirname(user.copyModule(fixture("stack"))), "main.tfcomponent.hcl");
}

/** Returns the path of a Terragrunt unit that reads an output by a wrong name, and is not formatted. */
export function copyUnit(user) {
  return path.join(path.dirname(user.copyModule(fixture("units"))), "terragrunt.hcl");
}
