-- The session that the panel shows, whether or not the panel is open.
local server = require("agentd.client")
local views = require("agentd.views")

local M = {}

---@class agentd.Shown
---@field root? string The workspace.
---@field id? string None until the first message of a new session is sent.
---@field unfolded table<integer|"plan", boolean> What the user has unfolded or folded: a row's index, or the plan.

---@type agentd.Shown
M.shown = { unfolded = {} }

---The session that was last shown in each workspace.
---@type table<string, string?>
local last_shown = {}

---Returns the session's view, once the server has sent it.
---@return agentd.View?
function M.view()
  return views.all[M.shown.id]
end

---Returns the view if the session is running, here or in another process.
---@return agentd.View?
function M.run()
  local view = M.view()
  return view and view.status.state ~= "idle" and view or nil
end

---@param root string
---@param id? string None for a session that is yet to start.
function M.show(root, id)
  if root ~= M.shown.root or id ~= M.shown.id or not id then
    M.shown = { root = root, id = id, unfolded = {} }
  end
  last_shown[root] = id
  views.forget_all_but(id)
end

---Shows a stored session.
---@param client vim.lsp.Client
---@param id string
function M.load(client, id)
  M.show(client.root_dir, id)
  server.execute(client, "agentd.view", { session = id })
end

---Shows what was last shown in a workspace.
---@param root string
function M.return_to(root)
  local id = last_shown[root]
  M.show(root, id)
  if id and not views.all[id] then
    server.at(root, M.restore)
  end
end

---Asks a new server for the session that its workspace's last server showed.
---@param client vim.lsp.Client
function M.restore(client)
  if M.shown.id and M.shown.root == client.root_dir then
    M.load(client, M.shown.id)
  end
end

return M
