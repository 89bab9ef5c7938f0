resource "terraform_data" "name" {
  input = "alice"
}

output "name" {
  value = terraform_data.name.output
}
