version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
breaking:
  # Names count too, since the specification and the test vectors use them.
  use: [WIRE_JSON]
