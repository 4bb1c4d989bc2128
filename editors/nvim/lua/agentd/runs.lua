-- The sessions that this editor's servers are running.
local M = {}

---Oldest first.
---@type agentd.View[]
M.all = {}

---The session that each server last ran, by client id.
---@type table<integer, string>
M.last_session = {}

---@param run agentd.View
function M.add(run)
  table.insert(M.all, run)
  M.last_session[run.client] = run.session
end

---@param run agentd.View
function M.remove(run)
  M.all = vim.tbl_filter(function(other)
    return other ~= run
  end, M.all)
end

---Returns the runs that have an open question.
---@return agentd.View[]
function M.waiting()
  return vim.tbl_filter(function(run)
    return run.status.question ~= nil
  end, M.all)
end

return M
