variable "stage" {
  description = "Where this runs."
  type        = string
}

variable "token" {
  type      = string
  default   = "t0ken"
  sensitive = true
}

terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}

provider "terraform" {
  alias = "other"
}

locals {
  name  = "kiln-${var.stage}"
  zones = ["north", "south"]
  sizes = [1, 2]
  tags  = { team = "kiln" }
}

resource "terraform_data" "network" {}

resource "terraform_data" "key" {}

resource "terraform_data" "route" {
  count = var.stage == "live" ? 2 : 0
}

module "disk" {
  source = "./modules/disk"

  providers = {
    terraform       = terraform
    terraform.other = terraform.other
  }

  zones      = local.zones
  name       = local.name
  network_id = terraform_data.network.id
  sizes      = local.sizes
  tags       = local.tags
  stage      = var.stage
  route_ids  = terraform_data.route[*].id
  token      = var.token
  base_path  = path.module

  depends_on = [terraform_data.key]
}

moved {
  from = terraform_data.disk
  to   = module.disk.terraform_data.disk
}

moved {
  from = terraform_data.server
  to   = module.disk.terraform_data.server
}

moved {
  from = terraform_data.host
  to   = terraform_data.server
}

resource "terraform_data" "monitor" {
  input = [module.disk.server_ids[0], module.disk.ids["south"], module.disk.inputs["north"].name]

  depends_on = [module.disk, terraform_data.key]
}

output "servers" {
  value = module.disk.server_ids
}
