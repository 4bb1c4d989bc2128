-- Sends the box's messages one at a time. So they keep their order, and one that is sent
-- before the first has started its session goes to that session too.
local server = require("agentd.client")
local session = require("agentd.panel.session")

local M = {}

---@class agentd.Message
---@field shown agentd.Shown The session that it was typed for.
---@field send fun(client: vim.lsp.Client, shown: agentd.Shown, done: fun(result: { session: string }?), failed: fun())
---@field put_back fun(shown: agentd.Shown)
---@field client? integer The server that it has gone to, or waits for.

---@type agentd.Message[]
local waiting = {}

---Gives the user back all that has not been sent: the later messages may count on the first.
local function give_back()
  while waiting[1] do
    local message = table.remove(waiting)
    message.put_back(message.shown)
  end
end

local function send_first()
  local message = waiting[1]
  ---@param result { session: string }?
  local function done(result)
    result = type(result) == "table" and result or nil -- an answer to a question has none
    if waiting[1] == message then
      message.shown.id = message.shown.id or result and result.session
      if result and result.session and not session.is_shown(message.shown) then
        session.stay_despite(result.session)
      end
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

---Returns the conversation whose message is on its way to a workspace, and may be what starts a run there.
---@param root string
---@return agentd.Shown?
function M.sender(root)
  return waiting[1] and waiting[1].shown.root == root and waiting[1].shown or nil
end

---@param shown agentd.Shown
---@return boolean
function M.has_message_for(shown)
  return vim.iter(waiting):any(function(message)
    return message.shown == shown
  end)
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
