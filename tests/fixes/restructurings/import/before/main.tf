variable "stage" {
  type = string
}

locals {
  queues = { orders = "q-1", billing = "q-2" }
}

resource "terraform_data" "kept" {
  input = var.stage
}
