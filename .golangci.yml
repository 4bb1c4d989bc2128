version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, modernize, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A script of replies reads best without a qualifier on each.
      - { path: _test\.go$, text: dot.imports }
  settings:
    misspell:
      ignore-rules: [cancelled]
    depguard:
      # Imports point one way: cmd, then the doors, then agent, then workspace.
      rules:
        core:
          files: ["**/agent/**", "**/workspace/**"]
          deny:
            - { pkg: go.lsp.dev, desc: only the editor's door knows of LSP }
            - { pkg: agentd/lsp, desc: only the editor's door knows of LSP }
            - { pkg: github.com/coder/acp-go-sdk, desc: only its own door knows of ACP }
            - { pkg: agentd/acp, desc: only its own door knows of ACP }
        lsp:
          files: ["**/lsp/**"]
          deny:
            - { pkg: github.com/coder/acp-go-sdk, desc: no door knows of another }
            - { pkg: agentd/acp, desc: no door knows of another }
        acp:
          files: ["**/acp/*.go", "!**/test/**"]
          deny:
            - { pkg: go.lsp.dev, desc: no door knows of another }
            - { pkg: agentd/lsp, desc: no door knows of another }
        workspace:
          files: ["**/workspace/**"]
          deny:
            - { pkg: agentd/agent, desc: the workspace knows nothing of the agent }
        model:
          files: ["$all", "!$test", "!**/agent/provider/**", "!**/agent/agent.go", "!**/internal/scripted/**", "!**/test/rig/**", "!**/workspace/command/network/proxy.go"]
          deny:
            - { pkg: net/http, desc: every call goes through the model's one door }
            - { pkg: github.com/sashabaranov/go-openai, desc: every call goes through the model's one door }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
