queues  = ["west", "east"]
audited = true
