variable "network_filters" {
  description = "Narrows the search for a VPC. Null takes the only one."
  type        = map(list(string))
  default     = null
}

data "aws_ami" "base" {
  most_recent = true
  owners      = ["111122223333"]

  filter = {
    name         = ["orchard-base-*"] # built nightly
    architecture = ["arm64", "x86_64"]
    # Only images that passed the soak test.
    "tag:Stage" = "approved"
  }
}

data "aws_vpc" "orchard" {
  filter = var.network_filters
}

output "image" {
  value = data.aws_ami.base.id
}

output "network" {
  value = data.aws_vpc.orchard.id
}
