"""Valid Terraform code of any size, the same on every run."""

import json
from pathlib import Path
from string import Template

UNIT = Template("""\
variable "subnets_$n" {
  description = "The subnets of group $n"
  type        = map(object({ cidr = string, public = optional(bool, false) }))
  default     = {}
}

locals {
  public_$n = { for name, subnet in var.subnets_$n : name => subnet.cidr if subnet.public }
}

resource "$kind" "group_$n" {
  for_each = length(var.subnets_$n) > 0 ? local.public_$n : {}

  $text = cidrsubnet(each.value, 2, 1)
  $tags = merge(
    { Name = format("%s-%s", each.key, "group-$n") },
    { Range = "range-$${each.value}" },
  )
}

output "ids_$n" {
  description = "The identifiers of group $n"
  value       = [for group in $kind.group_$n : group.id]
}

""")
UNIT_LINES = UNIT.template.count("\n")
AWS = {"kind": "aws_vpc", "text": "cidr_block", "tags": "tags"}
# Terraform validates this kind with no provider installed.
BUILT_IN = {"kind": "terraform_data", "text": "input", "tags": "triggers_replace"}
ROOT_OF_UNITS = """\
locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = "${path_relative_to_include()}/state" }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<-EOF
    variable "region" {
      type = string
    }

    provider "aws" {
      region = var.region
      default_tags {
        tags = { Unit = "${path_relative_to_include()}" }
      }
    }
  EOF
}

inputs = {
  region = local.env.locals.region
}
"""
TERRAGRUNT_UNIT = Template("""\
include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules//m$module"
}
$dependency
inputs = {
  subnets_0 = { main = { cidr = "10.0.0.0/16", public = true } }
  peers     = $peers
}
""")
DEPENDENCY = Template("""
dependency "last" {
  config_path  = "../u$n"
  mock_outputs = { ids_0 = ["mock"] }
}
""")


def module(folder: Path, lines: int, resource: dict[str, str], first: int = 0, extra: str = "") -> Path:
    """Writes a module of one file, and returns the file."""
    folder.mkdir(parents=True)
    units = (UNIT.substitute(resource, n=first + n) for n in range(lines // UNIT_LINES))
    (folder / "main.tf").write_text("".join(units) + extra)
    return folder / "main.tf"


def json_module(folder: Path, resources: int) -> Path:
    """Writes a module of one JSON file, and returns the file."""
    folder.mkdir(parents=True)
    each = {f"group_{n}": {"cidr_block": "${var.range}", "tags": {"Name": f"group-{n}"}} for n in range(resources)}
    text = json.dumps({"variable": {"range": {"type": "string"}}, "resource": {"aws_vpc": each}}, indent=2)
    (folder / "main.tf.json").write_text(text)
    return folder / "main.tf.json"


def repository(folder: Path, modules: int) -> Path:
    """Writes modules of 250 lines, no two alike, of which every fifth calls the next four. Returns one root's file."""
    for index in range(modules):
        children = range(index + 1, min(index + 5, modules)) if index % 5 == 0 else []
        calls = "".join(f'module "m{child}" {{\n  source = "../m{child}"\n}}\n' for child in children)
        module(folder / f"stack{index // 5}" / f"m{index}", 250, AWS, first=index * 10, extra=calls)
    return folder / "stack0" / "m0" / "main.tf"


def values(folder: Path, keys: int) -> Path:
    """Writes a module with a map of numbers in its tfvars file, and returns that file."""
    folder.mkdir(parents=True)
    (folder / "main.tf").write_text('variable "ports" {\n  type = map(number)\n}\n')
    entries = "".join(f"  service_{n:06} = {n}\n" for n in range(keys))
    (folder / "terraform.tfvars").write_text(f"ports = {{\n{entries}}}\n")
    return folder / "terraform.tfvars"


def instances(folder: Path, modules: int) -> Path:
    """Writes a root with so many instances of a module of 20 resource instances, and returns the root's folder."""
    child = module(folder / "modules" / "net", 2 * UNIT_LINES, AWS).parent.relative_to(folder)
    subnets = '{ for n in range(10) : "${each.key}-${n}" => { cidr = cidrsubnet("10.0.0.0/16", 8, n), public = true } }'
    call = f'module "net" {{\n  source = "./{child}"\n  for_each = var.sites\n  subnets_0 = {subnets}\n  subnets_1 = {subnets}\n}}\n'
    output = 'output "ids" {\n  value = { for name, net in module.net : name => net.ids_0 }\n}\n'
    (folder / "main.tf").write_text('variable "sites" {\n  type = set(string)\n}\n' + call + output)
    (folder / "terraform.tfvars").write_text("sites = [\n" + "".join(f'  "site{n}",\n' for n in range(modules)) + "]\n")
    return folder


def units(folder: Path, count: int) -> Path:
    """Writes Terragrunt units that include one root and run 20 modules, and returns their folder.

    Each depends on the one before it, and the text that it generates is its own.
    """
    for index in range(20):
        extra = 'variable "peers" {\n  type = list(string)\n}\n\noutput "region" {\n  value = var.region\n}\n'
        module(folder / "modules" / f"m{index}", 3 * UNIT_LINES, AWS, extra=extra)
    (folder / "live").mkdir()
    (folder / "live" / "root.hcl").write_text(ROOT_OF_UNITS)
    (folder / "live" / "env.hcl").write_text('locals {\n  region = "eu-west-1"\n}\n')
    for index in range(count):
        dependency = DEPENDENCY.substitute(n=index - 1) if index else ""
        peers = "dependency.last.outputs.ids_0" if index else "[]"
        (folder / "live" / f"u{index}").mkdir()
        text = TERRAGRUNT_UNIT.substitute(module=index % 20, dependency=dependency, peers=peers)
        (folder / "live" / f"u{index}" / "terragrunt.hcl").write_text(text)
    return folder
