variable "zones" {
  type = list(string)
}

variable "name" {
  type = string
}

variable "network_id" {
  type = string
}

variable "sizes" {
  type = any
}

variable "tags" {
  type = map(string)
}

variable "stage" {
  description = "Where this runs."
  type        = string
}

variable "route_ids" {
  type = list(string)
}

variable "token" {
  type      = string
  sensitive = true
}

variable "base_path" {
  type = string
}
