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

# The disks.
resource "terraform_data" "disk" {
  for_each = toset(local.zones)

  input = {
    name    = "${local.name}-${each.key}" # must be unique
    network = terraform_data.network.id
    script  = file("${path.module}/boot.txt")
    sizes   = local.sizes
    team    = local.tags.team
  }

  depends_on = [terraform_data.key]
}

# They are mounted in this order.

resource "terraform_data" "server" {
  count    = var.stage == "live" ? 2 : 1
  provider = terraform.other

  input = [terraform_data.disk["north"].id, try(terraform_data.route[count.index].id, null), var.token]

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${self.id}"
  }
}

moved {
  from = terraform_data.host
  to   = terraform_data.server
}

resource "terraform_data" "monitor" {
  input = [terraform_data.server[0].id, terraform_data.disk["south"].id, terraform_data.disk["north"].input.name]

  depends_on = [terraform_data.disk, terraform_data.key, terraform_data.server]
}

output "servers" {
  value = terraform_data.server[*].id
}
