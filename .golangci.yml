version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, modernize, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A script of replies reads best without a qualifier on each.
      - { path: _test\.go$, text: dot.imports }
      # The interfaces Event and Record say what this method of theirs does.
      - { path: agent/(event|session)/, text: exported method \w+\.Type should have comment }
  settings:
    misspell:
      ignore-rules: [cancelled]
    depguard:
      # Each layer uses only those below it, as docs/architecture.md lists them. A rule names
      # the packages of agentd that its files may import.
      rules:
        terminal:
          files: ["${base-path}/terminal/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/terminal, agentd/agent$, agentd/agent/slash, agentd/agent/present, agentd/agent/event, agentd/agent/session$, agentd/agent/config, agentd/agent/plan, agentd/agent/tool, agentd/workspace, agentd/internal/]
        doors:
          files: ["${base-path}/lsp/**", "${base-path}/acp/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent$, agentd/agent/slash, agentd/agent/present, agentd/agent/event, agentd/agent/session$, agentd/agent/config, agentd/agent/plan, agentd/agent/tool, agentd/workspace, agentd/internal/]
        daemon:
          files: ["${base-path}/daemon/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/config, agentd/workspace, agentd/internal/]
        commands:
          files: ["${base-path}/agent/slash/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent$, agentd/agent/present, agentd/agent/event, agentd/agent/config, agentd/internal/]
        host:
          files: ["${base-path}/agent/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/, agentd/workspace, agentd/internal/]
        present:
          files: ["${base-path}/agent/present/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/present, agentd/agent/event, agentd/agent/tool$, agentd/agent/plan, agentd/internal/]
        run:
          files: ["${base-path}/agent/run/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/call, agentd/agent/question, agentd/agent/tool, agentd/agent/mcp, agentd/agent/session$, agentd/agent/event, agentd/agent/guard, agentd/agent/plan, agentd/agent/provider, agentd/agent/message, agentd/agent/custom, agentd/agent/config, agentd/workspace, agentd/internal/]
        call:
          files: ["${base-path}/agent/call/**", "${base-path}/agent/question/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/call/, agentd/agent/question, agentd/agent/tool, agentd/agent/session$, agentd/agent/event, agentd/agent/policy, agentd/agent/guard, agentd/agent/plan, agentd/agent/message, agentd/agent/config, agentd/workspace, agentd/internal/]
        tool:
          files: ["${base-path}/agent/tool/**", "${base-path}/agent/mcp/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/tool/, agentd/agent/mcp, agentd/agent/policy, agentd/agent/guard, agentd/agent/plan, agentd/agent/provider, agentd/agent/message, agentd/agent/custom, agentd/agent/config, agentd/workspace, agentd/internal/]
        session:
          files: ["${base-path}/agent/session/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/session/, agentd/agent/event, agentd/agent/guard, agentd/agent/plan, agentd/agent/provider, agentd/agent/message, agentd/workspace, agentd/internal/]
        decisions:
          files: ["${base-path}/agent/event/**", "${base-path}/agent/policy/**", "${base-path}/agent/guard/**", "${base-path}/agent/plan/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/guard, agentd/agent/plan, agentd/agent/config, agentd/workspace, agentd/internal/]
        provider:
          files: ["${base-path}/agent/provider/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/provider/, agentd/agent/message, agentd/agent/config, agentd/internal/]
        settings:
          files: ["${base-path}/agent/message/**", "${base-path}/agent/config/**", "${base-path}/agent/custom/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/agent/guard$, agentd/workspace/command/network, agentd/internal/]
        workspace:
          files: ["${base-path}/workspace/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/workspace/, agentd/internal/]
        isolation:
          files: ["${base-path}/workspace/isolation/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/workspace/, agentd/internal/]
        changes:
          files: ["${base-path}/workspace/changes/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/workspace/command, agentd/workspace/files, agentd/workspace/buffers, agentd/workspace/git, agentd/workspace/paths, agentd/workspace/internal/, agentd/internal/]
        command:
          files: ["${base-path}/workspace/command/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/workspace/command/, agentd/workspace/files, agentd/workspace/buffers, agentd/workspace/git, agentd/workspace/paths, agentd/workspace/internal/, agentd/internal/]
        files:
          files: ["${base-path}/workspace/files/**", "${base-path}/workspace/buffers/**", "${base-path}/workspace/git/**", "${base-path}/workspace/paths/**", "${base-path}/workspace/internal/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/workspace/buffers, agentd/workspace/git, agentd/workspace/paths, agentd/workspace/internal/, agentd/internal/]
        leaves:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: agentd/, desc: that is not a layer below this one }]
          allow: [agentd/internal/]
        protocols:
          files: ["${base-path}/agent/**", "${base-path}/workspace/**", "${base-path}/terminal/**", "${base-path}/daemon/**", "${base-path}/internal/**"]
          deny:
            - { pkg: go.lsp.dev, desc: only its own door knows of LSP }
            - { pkg: github.com/coder/acp-go-sdk, desc: only its own door knows of ACP }
        model:
          files: ["$all", "!$test", "!**/agent/provider/**", "!**/agent/agent.go", "!**/internal/scripted/**", "!**/test/rig/**", "!**/workspace/command/network/proxy.go", "!**/workspace/command/web/**"]
          deny:
            - { pkg: net/http, desc: every call goes through the model's one door }
            - { pkg: github.com/sashabaranov/go-openai, desc: every call goes through the model's one door }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
