variable "bucket" {}

resource "terraform_data" "this" {
  input = var.bucket
}

output "id" {
  value = terraform_data.this.id
}
