resource "google_service_account" "nodes" { account_id = "gpu-nodes" }
resource "google_container_node_pool" "gpu" {
  for_each           = toset(["serve"])
  name               = each.key
  cluster            = "c"
  initial_node_count = 1
  provider           = google-beta
  depends_on         = [google_service_account.nodes]
  lifecycle {
    prevent_destroy = true
    ignore_changes  = [initial_node_count]
  }
  autoscaling {
    min_node_count = 0
    max_node_count = 4
  }
  node_config {
    machine_type    = "g2-standard-8"
    service_account = google_service_account.nodes.email
  }
}
