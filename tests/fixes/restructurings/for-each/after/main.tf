variable "queues" {
  type = list(string)
}

variable "audited" {
  type = bool
}

locals {
  topics = [
    { name = "orders", partitions = 3 },
    { name = "billing", partitions = 1 },
  ]
  ports         = [443, 80]
  topic_keys    = var.audited ? [for item in local.topics : item.name] : []
  listener_keys = [for number in local.ports : tostring(number)]
}

# One for each team.
resource "terraform_data" "queue" {
  for_each = toset(var.queues) # in the order of the teams
  input = {
    name     = "q-${each.value}"
    priority = index(var.queues, each.key) + 1
  }
}

moved {
  from = terraform_data.queue[0]
  to   = terraform_data.queue["west"]
}

moved {
  from = terraform_data.queue[1]
  to   = terraform_data.queue["east"]
}

moved {
  from = terraform_data.old_queue
  to   = terraform_data.queue
}

resource "terraform_data" "policy" {
  for_each = toset(var.queues)
  input    = terraform_data.queue[each.value].id
}

moved {
  from = terraform_data.policy[0]
  to   = terraform_data.policy["west"]
}

moved {
  from = terraform_data.policy[1]
  to   = terraform_data.policy["east"]
}

resource "terraform_data" "topic" {
  for_each = var.audited ? { for item in local.topics : item.name => item } : {}
  input    = each.value.partitions
}

moved {
  from = terraform_data.topic[0]
  to   = terraform_data.topic["orders"]
}

moved {
  from = terraform_data.topic[1]
  to   = terraform_data.topic["billing"]
}

resource "terraform_data" "listener" {
  for_each = { for number in local.ports : tostring(number) => number }
  input    = each.value
}

moved {
  from = terraform_data.listener[0]
  to   = terraform_data.listener["443"]
}

moved {
  from = terraform_data.listener[1]
  to   = terraform_data.listener["80"]
}

data "terraform_remote_state" "peer" {
  for_each = toset(var.queues)
  backend  = "local"
  config   = { path = "${path.module}/peer.json" }
}

module "worker" {
  source   = "./worker"
  for_each = toset(var.queues)

  queue = terraform_data.queue[each.key].id
  name  = each.value
}

moved {
  from = module.worker[0]
  to   = module.worker["west"]
}

moved {
  from = module.worker[1]
  to   = module.worker["east"]
}

resource "terraform_data" "reader" {
  input = [terraform_data.queue[var.queues[0]].id, terraform_data.queue[var.queues[1]].input.name, module.worker["east"].id]

  depends_on = [terraform_data.queue["east"], module.worker]
  lifecycle {
    replace_triggered_by = [terraform_data.queue["west"].id]
  }
}

output "in_order" {
  value = {
    queues  = [for key in var.queues : terraform_data.queue[key].id]
    last    = [for key in var.queues : terraform_data.queue[key].input.name][1]
    topics  = [for topic in [for key in local.topic_keys : terraform_data.topic[key]] : topic.id]
    ports   = [for key in local.listener_keys : terraform_data.listener[key].output]
    peers   = [for key in var.queues : data.terraform_remote_state.peer[key].backend]
    workers = [for key in var.queues : module.worker[key].id]
    number  = length(module.worker)
  }
}
