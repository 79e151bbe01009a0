variable "stage" {
  type = string
}

variable "create_bucket" {
  description = "Whether terraform_data.bucket exists."
  type        = bool
  default     = true
}

variable "create_alarm" {
  description = "Whether module.alarm exists."
  type        = bool
  default     = true
}

resource "terraform_data" "bucket" {
  count = var.create_bucket ? 1 : 0

  # Never rename it.
  input = "logs-${var.stage}"
}

moved {
  from = terraform_data.bucket
  to   = terraform_data.bucket[0]
}

module "alarm" {
  source = "./alarm"
  count  = var.create_alarm ? 1 : 0

  bucket = terraform_data.bucket[0].id
}

moved {
  from = module.alarm
  to   = module.alarm[0]
}

resource "terraform_data" "audit" {
  input = "audit-0"
}

moved {
  from = terraform_data.audit[0]
  to   = terraform_data.audit
}

module "pager" {
  source = "./alarm"

  bucket = terraform_data.audit.id
}

moved {
  from = module.pager[0]
  to   = module.pager
}

resource "terraform_data" "reader" {
  input = [module.alarm[0].id, terraform_data.audit.id, module.pager.id, length([terraform_data.audit])]

  depends_on = [terraform_data.bucket, terraform_data.audit]
  lifecycle {
    replace_triggered_by = [terraform_data.bucket[0].id]
  }
}

output "bucket" {
  value = var.create_bucket ? terraform_data.bucket[0].id : null
}

output "lists" {
  value = [terraform_data.bucket[*].id, module.pager[*].id]
}

output "audit" {
  value = one(terraform_data.audit[*].id)
}
