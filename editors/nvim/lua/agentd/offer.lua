-- The server's offer to resume a run that was cut short. It is accepted by answering the
-- server's request, since only the server knows whether the session has gone on since.
local corner = require("agentd.corner")
local notice = require("agentd.notice")
local server = require("agentd.client")

local M = {}

---@class agentd.Offer
---@field session string
---@field accept lsp.MessageActionItem
---@field thread thread The handler of the request, which waits for the answer.

---@type table<integer, agentd.Offer> By the id of the client.
local open = {}

---Shows the offer, and waits for its answer. A prompt would take whatever the user is typing.
---@async
---@param client vim.lsp.Client
---@param params lsp.ShowMessageRequestParams
---@return lsp.MessageActionItem|vim.NIL
function M.receive(client, params)
  local thread = coroutine.running()
  server.execute(client, "agentd.sessions", {}, function(sessions)
    local newest = type(sessions) == "table" and sessions[1]
    if newest then -- which is the one that is offered
      open[client.id] = { session = newest.id, accept = params.actions[1], thread = thread }
      notice.until_next_run(client.root_dir, params.message .. "\n:Agentd resume goes on", vim.log.levels.WARN, true)
    end
  end)
  return coroutine.yield()
end

---@param client vim.lsp.Client
---@param answer lsp.MessageActionItem|vim.NIL
local function close(client, answer)
  local offer = open[client.id]
  open[client.id] = nil
  coroutine.resume(offer.thread, answer)
end

---Accepts the offer, if there is one and no other session is meant.
---@param client vim.lsp.Client
---@param session string?
---@return boolean accepted
function M.accept(client, session)
  local offer = open[client.id]
  if not offer or session and session ~= offer.session then
    return false
  end
  close(client, offer.accept)
  corner.drop_advice(client.root_dir)
  corner.update()
  return true
end

---@param client vim.lsp.Client
function M.decline(client)
  if open[client.id] then
    close(client, vim.NIL)
  end
end

return M
