prefix   = "overridden"
expected = "www.example.com"
