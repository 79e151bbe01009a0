variable "name" {}
variable "queue" {}

resource "terraform_data" "this" {
  input = [var.name, var.queue]
}

output "id" {
  value = terraform_data.this.id
}
