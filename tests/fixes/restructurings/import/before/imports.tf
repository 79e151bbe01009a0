import {
  to = terraform_data.bucket # made by hand
  id = "b-1"
}

import {
  for_each = local.queues
  to       = terraform_data.queue[each.key]
  id       = each.value
}

import {
  to = terraform_data.disk[1]
  id = "d-2"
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
