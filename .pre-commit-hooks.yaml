- id: gitmem-scan
  name: No credentials
  description: Find credentials in chat, notes and configuration.
  entry: gitmem scan --
  language: python
