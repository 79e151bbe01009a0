variable "stage" {
  type = string
}

resource "terraform_data" "bucket" {
  # Never rename it.
  input = "logs-${var.stage}"
}

module "alarm" {
  source = "./alarm"

  bucket = terraform_data.bucket.id
}

resource "terraform_data" "audit" {
  count = var.stage != "" ? 1 : 0

  input = "audit-${count.index}"
}

moved {
  from = terraform_data.audit
  to   = terraform_data.audit[0]
}

module "pager" {
  source = "./alarm"
  count  = var.stage == "" ? 0 : 1

  bucket = terraform_data.audit[count.index].id
}

resource "terraform_data" "reader" {
  input = [module.alarm.id, terraform_data.audit[0].id, module.pager[0].id, length(terraform_data.audit)]

  depends_on = [terraform_data.bucket, terraform_data.audit[0]]
  lifecycle {
    replace_triggered_by = [terraform_data.bucket.id]
  }
}

output "bucket" {
  value = terraform_data.bucket.id
}

output "lists" {
  value = [terraform_data.bucket[*].id, module.pager[*].id]
}

output "audit" {
  value = one(terraform_data.audit[*].id)
}
