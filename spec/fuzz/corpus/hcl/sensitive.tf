variable "pools" {
  default   = { a = { machine = "n1-standard-8", count = 1 } }
  sensitive = true
}

resource "google_container_node_pool" "a" {
  for_each = var.pools
  name     = "${each.key}-${sensitive(1)}"
  node_config {
    machine_type = lookup(jsondecode(jsonencode(each.value)), "machine")
    guest_accelerator {
      type  = { a = "nvidia-l4" }[each.key]
      count = nonsensitive(each.value.count)
    }
  }
}
