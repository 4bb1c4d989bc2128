-- When the panel turns to a session that the server has sent. The user may have gone on to something else by then.
local outbox = require("agentd.panel.outbox")
local panel = require("agentd.panel")
local session = require("agentd.panel.session")

local M = {}

---Turns to a run that has begun.
---@param client vim.lsp.Client
---@param run agentd.View
function M.beginning(client, run)
  local sender = outbox.sender(run.root)
  local is_unwanted = session.expected[run.session] or sender and not session.is_shown(sender)
  session.expected[run.session] = nil
  -- The rest of a message that is being typed would go to another run than its start was meant for.
  if not is_unwanted and (sender or not panel.is_typing()) then
    session.show(run.root, run.session, sender ~= nil)
  end
  if run == session.view() then
    session.shown.said = nil
  else
    session.restore(client) -- the server keeps only the session that it sent last up to date between runs
  end
end

---Reports whether a snapshot is that of the attempt which has won. The server sends it unasked once all have ended.
---@param view agentd.View Of a session that has no run.
---@return boolean
function M.is_winner(view)
  local last = view.rows[#view.rows]
  local is_asked_for = view == session.view() or session.expected[view.session] or outbox.sender(view.root)
  return view.status.attempt ~= nil and last ~= nil and last.ending ~= nil and not is_asked_for
end

---Turns to the winner, if the panel shows one of its rivals.
---@param client vim.lsp.Client
---@param winner agentd.View
function M.winner(client, winner)
  local shown = session.view()
  if shown and shown.status.attempt and shown.status.title == winner.status.title and not panel.is_typing() then
    session.show(winner.root, winner.session)
  else
    session.restore(client)
  end
end

return M
