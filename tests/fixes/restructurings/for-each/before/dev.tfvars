queues  = ["west", "east"]
audited = false
