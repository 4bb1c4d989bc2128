-- The session that the panel shows, whether or not the panel is open.
local server = require("agentd.client")
local views = require("agentd.views")

local M = {}

---What a message starts: an ordinary run, one that only plans, or an autonomous one.
---@alias agentd.Kind ""|"plan"|"auto"

---@class agentd.Shown
---@field root? string The workspace.
---@field id? string None until the first message of a new session is sent.
---@field kind agentd.Kind
---@field said? string What the last slash command had to say.
---@field unfolded table<integer|"plan", boolean> What the user has unfolded or folded: a row's index, or the plan.

---@type agentd.Shown
M.shown = { kind = "", unfolded = {} }

---The session that was last shown in each workspace.
---@type table<string, string?>
local last_shown = {}

---The sessions whose next snapshot must not turn the panel to them, though it shows a run:
---it was asked for, or the user has left while the run was starting.
---@type table<string, true?>
M.expected = {}

---Reports whether the panel still shows a conversation, or does again.
---@param shown agentd.Shown
---@return boolean
function M.is_shown(shown)
  return shown == M.shown or shown.id ~= nil and shown.id == M.shown.id
end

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
---@param with_draft? boolean What is in the box was typed for that session. Else it stays with the last.
function M.show(root, id, with_draft)
  if root ~= M.shown.root or id ~= M.shown.id or not id then
    local left = M.shown
    M.shown = { root = root, id = id, kind = views.plans(views.all[id]) and "plan" or "", unfolded = {} }
    require("agentd.panel").change_draft(not with_draft and left or nil)
    vim.schedule(require("agentd.question").update) -- an open one comes and goes with its session
  end
  last_shown[root] = id
  views.forget_all_but(id)
end

---Shows a stored session.
---@param client vim.lsp.Client
---@param id string
---@param with_draft? boolean
function M.load(client, id, with_draft)
  M.show(client.root_dir, id, with_draft)
  M.expected[id] = true
  local function answered()
    M.expected[id] = nil
  end
  server.execute(client, "agentd.view", { session = id }, answered, answered)
end

---Shows the session that a command has ended in. The server has usually sent it by then.
---@param client vim.lsp.Client
---@param id? string
---@param with_draft? boolean
function M.turn_to(client, id, with_draft)
  if id and not views.all[id] then
    M.load(client, id, with_draft)
  else
    M.show(client.root_dir, id, with_draft)
  end
end

---Keeps the panel where it is when a run begins that was started from a conversation which the user has left.
---@param id string
function M.stay_despite(id)
  if not views.all[id] then -- else it has begun
    M.expected[id] = true
  end
end

---Forgets the folds of rows that a rewind has cut, since other rows will take their places.
---@param rows integer How many there are now. The last tells of the rewind.
function M.forget_folds_from(rows)
  for key in pairs(M.shown.unfolded) do
    if key ~= "plan" and key >= rows then
      M.shown.unfolded[key] = nil
    end
  end
end

---Turns the plan switch on when the shown session begins to plan, and off once its plan is started.
---After a planning run that was stopped it stays on, or the user's next words would change files.
---@param planned boolean Whether the session did so before its last patch.
function M.follow_plan(planned)
  local plans = views.plans(M.view())
  if plans and not planned then
    M.shown.kind = "plan"
  elseif planned and not plans and M.run() then
    M.shown.kind = ""
  end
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

---Asks a server for the shown session, if that is of its workspace. It is new, or has last sent another.
---@param client vim.lsp.Client
function M.restore(client)
  if M.shown.id and M.shown.root == client.root_dir then
    M.load(client, M.shown.id)
  end
end

return M
