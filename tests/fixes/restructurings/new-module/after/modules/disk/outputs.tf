output "server_ids" {
  value = terraform_data.server[*].id
}

output "ids" {
  value = { for key, instance in terraform_data.disk : key => instance.id }
}

output "inputs" {
  value = { for key, instance in terraform_data.disk : key => instance.input }
}
