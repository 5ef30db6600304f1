GOOSE_MODEL: any
extensions:
  developer:
    type: builtin
    name: developer
    enabled: true
  files:
    type: stdio
    name: files
    enabled: false
    cmd: npx
    args:
      - -y
      - files-mcp
    envs: { MODE: ro, PORT: 8123 }
    env_keys: [FILES_TOKEN]
    timeout: 7200
    available_tools: []
  api:
    type: streamable_http
    name: api
    enabled: true
    uri: https://$TENANT.api.example/mcp
    headers:
      X-Session: "${API_TOKEN}"
    envs:
      TENANT: acme
      API_TOKEN: planted-goose-token
    available_tools: [read]
