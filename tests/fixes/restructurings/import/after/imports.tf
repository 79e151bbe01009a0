import {
  to = terraform_data.bucket # made by hand
  id = "b-1"
}

resource "terraform_data" "bucket" {}

import {
  for_each = local.queues
  to       = terraform_data.queue[each.key]
  id       = each.value
}

resource "terraform_data" "queue" {
  for_each = local.queues
}

import {
  to = terraform_data.disk[1]
  id = "d-2"
}

resource "terraform_data" "disk" {
  count = 2
}

import {
  to = terraform_data.disk[0]
  id = "d-1"
}

import {
  for_each = local.queues
  to       = terraform_data.alarm["${each.key}-full"]
  id       = "a-${each.value}"
}

resource "terraform_data" "alarm" {
  for_each = { for key, value in local.queues : "${key}-full" => value }
}
