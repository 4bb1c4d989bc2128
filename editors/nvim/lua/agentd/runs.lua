-- The sessions that this editor's servers are running, and the servers' lists of runs.
local M = {}

---@class agentd.Summary
---@field session string
---@field title string
---@field state "running"|"waiting"|"queued"|"idle"
---@field doing string Or how its last run ended.
---@field cost string
---@field question? string
---@field copy? agentd.Copy
---@field attempt? string Such as "attempt 2 of 3".
---@field elsewhere? boolean
---@field text string All but the title, on one line.

---Oldest first.
---@type agentd.View[]
M.all = {}

---The session that each server last ran, by client id.
---@type table<integer, string>
M.last_session = {}

---What runs in any process, or has a copy that is not applied, newest first. By workspace.
---@type table<string, { client: integer, summaries: agentd.Summary[] }>
local lists = {}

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

---@param client vim.lsp.Client
---@param summaries agentd.Summary[]
function M.set_listed(client, summaries)
  lists[client.root_dir] = { client = client.id, summaries = summaries }
  for _, summary in ipairs(summaries) do
    require("agentd.copies").note(client.root_dir, summary.copy)
  end
end

---@param root string?
---@return agentd.Summary[]
function M.listed(root)
  return lists[root] and lists[root].summaries or {}
end

---Calls back with the list as it is now. The one that was last sent may be a moment old.
---@param client vim.lsp.Client
---@param use fun(summaries: agentd.Summary[])
function M.fetch(client, use)
  require("agentd.client").execute(client, "agentd.runs", nil, use)
end

---Returns the runs of this editor's that it has no view of, as are the attempts after the first.
---@return (agentd.Summary|{ root: string })[]
function M.unviewed()
  local views, found = require("agentd.views"), {}
  for root, list in vim.spairs(lists) do
    for _, summary in ipairs(list.summaries) do
      if summary.state ~= "idle" and not summary.elsewhere and not views.all[summary.session] then
        table.insert(found, vim.tbl_extend("error", summary, { root = root }))
      end
    end
  end
  return found
end

---Returns a run that waits for an answer, and whose question is not shown until the user turns to it.
---@return { session: string, root: string }?
function M.waiting_aside()
  return vim.iter(M.waiting()):find(require("agentd.panel").leaves_aside)
    or vim.iter(M.unviewed()):find(function(summary)
      return summary.question ~= nil
    end)
end

---@param client integer
function M.server_gone(client)
  for root, list in pairs(lists) do
    if list.client == client then
      lists[root] = nil
    end
  end
end

return M
