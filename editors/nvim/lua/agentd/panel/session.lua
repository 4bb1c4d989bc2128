-- The session that the panel shows, whether or not the panel is open.
local conversation = require("agentd.panel.conversation")
local runs = require("agentd.runs")
local server = require("agentd.client")

local M = {}

---@class agentd.Shown
---@field root? string The workspace.
---@field id? string None until the first message of a new session is sent.
---@field conversation agentd.Conversation
---@field loading? table[] The events that have come while its past is being fetched.

---@type agentd.Shown
M.shown = { conversation = conversation.new() }

---Returns the run that is going in the session.
---@return agentd.Run?
function M.run()
  return vim.iter(runs.all):find(function(run)
    return run.session == M.shown.id
  end)
end

---Shows a session that is yet to start.
---@param root string
function M.new(root)
  M.shown = { root = root, conversation = conversation.new() }
end

---Shows a stored session.
---@param client vim.lsp.Client
---@param id string
---@param starting? boolean All of its last run is yet to come as events.
function M.load(client, id, starting)
  local shown = { root = client.root_dir, id = id, conversation = conversation.new(), loading = {} }
  M.shown = shown
  server.execute(client, "agentd.replay", { session = id }, function(stored)
    local events = stored.events
    if starting then
      repeat
        local dropped = table.remove(events)
      until not dropped or dropped.type == "start"
      vim.list_extend(events, shown.loading)
    end
    shown.conversation, shown.loading = conversation.of(events), nil
    require("agentd.panel").update()
  end, function()
    shown.loading = nil
  end)
end

---Takes an event of any session. The panel turns to each run that starts.
---@param client vim.lsp.Client
---@param notification agentd.Notification
function M.receive(client, notification)
  local event = notification.event
  if event.type == "start" and (notification.session ~= M.shown.id or notification.attached or M.shown.loading) then
    M.load(client, notification.session, not notification.attached)
  end
  if notification.session == M.shown.id then
    conversation.add(M.shown.conversation, event)
    if M.shown.loading then
      table.insert(M.shown.loading, event)
    end
  end
end

---Marks the end of a run whose server has gone.
---@param id string
function M.cut_short(id)
  if id == M.shown.id then
    conversation.add(M.shown.conversation, { type = "warning", text = "the server ended. :Agentd resume goes on" })
  end
end

return M
