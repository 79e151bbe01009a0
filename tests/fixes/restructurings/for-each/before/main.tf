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
  ports = [443, 80]
}

# One for each team.
resource "terraform_data" "queue" {
  count = length(var.queues) # in the order of the teams
  input = {
    name     = "q-${var.queues[count.index]}"
    priority = count.index + 1
  }
}

moved {
  from = terraform_data.old_queue
  to   = terraform_data.queue
}

resource "terraform_data" "policy" {
  count = length(terraform_data.queue)
  input = terraform_data.queue[count.index].id
}

resource "terraform_data" "topic" {
  count = var.audited ? length(local.topics) : 0
  input = local.topics[count.index].partitions
}

resource "terraform_data" "listener" {
  count = length(local.ports)
  input = element(local.ports, count.index)
}

data "terraform_remote_state" "peer" {
  count   = length(var.queues)
  backend = "local"
  config  = { path = "${path.module}/peer.json" }
}

module "worker" {
  source = "./worker"
  count  = length(var.queues)

  queue = terraform_data.queue[count.index].id
  name  = var.queues[count.index]
}

resource "terraform_data" "reader" {
  input = [terraform_data.queue[0].id, terraform_data.queue.1.input.name, module.worker[1].id]

  depends_on = [terraform_data.queue[1], module.worker]
  lifecycle {
    replace_triggered_by = [terraform_data.queue[0].id]
  }
}

output "in_order" {
  value = {
    queues  = terraform_data.queue[*].id
    last    = terraform_data.queue.*.input.name[1]
    topics  = [for topic in terraform_data.topic : topic.id]
    ports   = terraform_data.listener[*].output
    peers   = data.terraform_remote_state.peer[*].backend
    workers = module.worker[*].id
    number  = length(module.worker)
  }
}
