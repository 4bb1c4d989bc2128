-- Sends the box's messages one at a time. So they keep their order, and one that is sent
-- before the first has started its session goes to that session too.
local server = require("agentd.client")

local M = {}

---@class agentd.Message
---@field shown agentd.Shown The session that it was typed for.
---@field send fun(client: vim.lsp.Client, shown: agentd.Shown, done: fun(result: { session: string }?), failed: fun())
---@field put_back fun()
---@field client? integer The server that it has gone to, or waits for.

---@type agentd.Message[]
local waiting = {}

---Gives the user back all that has not been sent: the later messages may count on the first.
local function give_back()
  while waiting[1] do
    table.remove(waiting).put_back()
  end
end

local function send_first()
  local message = waiting[1]
  ---@param result { session: string }?
  local function done(result)
    if waiting[1] == message then
      message.shown.id = message.shown.id or result and result.session
      table.remove(waiting, 1)
      if waiting[1] then
        send_first()
      end
    end
  end
  local function failed()
    if waiting[1] == message then
      give_back()
    end
  end
  local client = server.at(message.shown.root, function(ready)
    if waiting[1] == message then
      message.send(ready, message.shown, done, failed)
    end
  end)
  if client then
    message.client = client.id
  else
    failed()
  end
end

---@param message agentd.Message
function M.add(message)
  table.insert(waiting, message)
  if #waiting == 1 then
    send_first()
  end
end

---Has the messages that were typed after a command go to the session that it turned to.
---@param from agentd.Shown
---@param to agentd.Shown
function M.redirect(from, to)
  for _, message in ipairs(waiting) do
    if message.shown == from then
      message.shown = to
    end
  end
end

---@param client integer
function M.server_gone(client)
  if waiting[1] and waiting[1].client == client then
    give_back()
  end
end

return M
