-- The runs that are going, as their events have described them.
local M = {}

---@class agentd.Question
---@field id string
---@field kind string
---@field text string
---@field path? string The file that it is about.
---@field details? string
---@field diff? boolean The details are a unified diff.
---@field choices string[]
---@field prefix? string The first words of the command to suggest, if the user may choose which are remembered.

---@class agentd.Run
---@field client integer
---@field root string Its server's workspace.
---@field session string
---@field model? string
---@field approval? string
---@field step integer
---@field doing string
---@field retrying? boolean
---@field tokens integer
---@field cost? number
---@field plan? agentd.Plan
---@field report? string
---@field queued string[] What the user has sent, and the model has yet to get.
---@field question? agentd.Question

---Oldest first.
---@type agentd.Run[]
M.all = {}

---The session that each server last ran, by client id.
---@type table<integer, string>
M.last_session = {}

---Returns a session's run, which is new if there was none.
---@param client vim.lsp.Client
---@param session string
---@return agentd.Run
function M.get(client, session)
  for _, run in ipairs(M.all) do
    if run.client == client.id and run.session == session then
      return run
    end
  end
  table.insert(M.all, {
    client = client.id,
    root = client.root_dir,
    session = session,
    step = 1,
    doing = "starting",
    tokens = 0,
    queued = {},
  })
  M.last_session[client.id] = session
  return M.all[#M.all]
end

---@param run agentd.Run
function M.remove(run)
  M.all = vim.tbl_filter(function(other)
    return other ~= run
  end, M.all)
end

---Returns the runs that have an open question.
---@return agentd.Run[]
function M.waiting()
  return vim.tbl_filter(function(run)
    return run.question ~= nil
  end, M.all)
end

return M
