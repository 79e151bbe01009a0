# The disks.
resource "terraform_data" "disk" {
  for_each = toset(var.zones)

  input = {
    name    = "${var.name}-${each.key}" # must be unique
    network = var.network_id
    script  = file("${var.base_path}/boot.txt")
    sizes   = var.sizes
    team    = var.tags.team
  }
}

# They are mounted in this order.

resource "terraform_data" "server" {
  count    = var.stage == "live" ? 2 : 1
  provider = terraform.other

  input = [terraform_data.disk["north"].id, try(var.route_ids[count.index], null), var.token]

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${self.id}"
  }
}
