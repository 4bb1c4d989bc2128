-- What `vim.lsp.config.agentd` is made from.
local options = require("agentd.options").get()

---@type vim.lsp.Config
return {
  cmd = options.cmd,
  init_options = next(options.settings) and options.settings or nil,
  capabilities = { experimental = { agentd = { view = true, events = true, review = true, language = true } } },
  root_dir = function(buf, use)
    local root = require("agentd.root").has_file(buf) and require("agentd.root").of(buf)
    if root then
      use(root)
    end
  end,
  handlers = require("agentd.handlers"),
  commands = require("agentd.action").commands,
  on_init = function(client)
    require("agentd.action").forward_diagnostics(client)
    require("agentd.choice").restore(client)
    require("agentd.focus").tell(client)
    require("agentd.panel.session").restore(client)
    require("agentd.client").started(client)
  end,
  on_exit = vim.schedule_wrap(function(status, signal, id)
    require("agentd.updates").server_gone(id)
    require("agentd.review").server_gone(id)
    require("agentd.findings").server_gone(id)
    require("agentd.client").exited(id, status, signal)
    require("agentd.notice").mute("^Client agentd quit")
  end),
}
