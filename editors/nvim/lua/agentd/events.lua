-- Passes the server's events on as User autocommands, and refreshes buffers after a tool call.
local M = {}

---@class agentd.Notification
---@field session string
---@field event { type: string, unsaved?: string[] }

local user_events = { start = "AgentdStarted", question = "AgentdQuestion", result = "AgentdFinished" }

---@param client vim.lsp.Client
---@param notification agentd.Notification
function M.receive(client, notification)
  local event = notification.event
  if event.type == "tool_result" then
    -- Not only commands change files: an edit goes to disk while its buffer is being opened.
    require("agentd.disk").refresh_all(client)
    require("agentd.unsaved").offer(event.unsaved or {})
  end
  for _, name in ipairs({ "AgentdEvent", user_events[event.type] }) do
    local data = { session = notification.session, event = event }
    vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
  end
end

return M
