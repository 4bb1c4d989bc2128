-- Switches the model, the effort, the approval mode and the isolation of a workspace.
local notice = require("agentd.notice")
local server = require("agentd.client")
local switches = require("agentd.switches")
local text = require("agentd.text")

local M = {}

---@class agentd.Configuration
---@field model string
---@field effort string Empty for the model's own.
---@field efforts string[]
---@field approval string
---@field approvals string[]
---@field switched agentd.Switches
---@field problem? { kind: string, message: string }

---A value to pick. A model's caption has its price and context.
---@alias agentd.Listing { name: string, caption?: string }

---What each workspace's server last said that its next run will use.
---@type table<string, agentd.Configuration>
M.known = {}

---In place of a name, this ends a switch.
local back = "settings"

---One long name must not push every caption off the screen.
local widest_column = 40

---@type string[]
local models = {}

---@param client vim.lsp.Client
---@param argument table
---@param done? fun(now: agentd.Configuration)
local function configure(client, argument, done)
  server.execute(client, "agentd.configure", argument, function(now)
    M.known[client.root_dir] = now
    require("agentd.panel").update()
    if done then
      done(now)
    end
  end)
end

---Asks what the next run will use.
---@param client vim.lsp.Client
---@param done? fun(now: agentd.Configuration)
function M.ask(client, done)
  configure(client, {}, done)
end

---Asks a workspace's server again, if it has one, since the settings may have changed.
---@param root string?
function M.refresh(root)
  for _, client in ipairs(vim.lsp.get_clients({ name = "agentd" })) do
    if client.root_dir == root and not client:is_stopped() then
      M.ask(client)
    end
  end
end

---A restart must not loosen an approval mode behind the user's back.
---@param client vim.lsp.Client
function M.restore(client)
  configure(client, switches.of(client.root_dir))
end

---Takes over the switches as a slash command has left them.
---@param client vim.lsp.Client
---@param switched agentd.Switches
function M.adopt(client, switched)
  if not vim.deep_equal(switched, switches.of(client.root_dir)) then
    switches.store(client.root_dir, switched)
    M.ask(client)
  end
end

---Returns what a switch means for a run that is going, if there is one.
---@param client vim.lsp.Client
---@param key agentd.Switchable
---@return string?
local function in_mid_run(client, key)
  for _, run in ipairs(require("agentd.runs").all) do
    if run.client == client.id then
      return key ~= "approval" and "from the next run" or "at once if it is stricter, else from the next run"
    end
  end
end

---@param client vim.lsp.Client
---@param key agentd.Switchable
---@param value string
---@param done? fun()
local function set(client, key, value, done)
  configure(client, value == back and { reset = { key } } or { [key] = value }, function(now)
    local in_use = now[key] ~= "" and now[key] or "the model's own"
    local outcome = text.join(", ", ("the %s is now %s"):format(key, in_use), in_mid_run(client, key))
    notice.info(now.problem and now.problem.message or outcome)
    switches.store(client.root_dir, now.switched)
    if done then
      done()
    end
  end)
end

---Has new conversations work in a copy of the workspace, or no longer.
---@param client vim.lsp.Client
function M.switch_isolation(client)
  configure(client, { isolated = not switches.of(client.root_dir).isolated }, function(now)
    switches.store(client.root_dir, now.switched)
    if not require("agentd.panel").lists(client.root_dir) then -- there it stands over the box
      local place = now.switched.isolated and "a copy of the workspace" or "your own files"
      notice.info("new conversations work in " .. place)
    end
  end)
end

---Goes back to the model of the settings, and names it.
---@param client vim.lsp.Client
---@param done? fun()
function M.reset_model(client, done)
  set(client, "model", back, done)
end

---@param client vim.lsp.Client
---@param key agentd.Switchable
---@param now agentd.Configuration
---@param values agentd.Listing[]
local function pick(client, key, now, values)
  ---@param value agentd.Listing
  ---@return string
  local function label(value)
    return text.brief(value.name, 100) .. (value.name == now[key] and " (in use)" or "")
  end
  local column = 0
  for _, value in ipairs(values) do
    column = math.max(column, math.min(vim.api.nvim_strwidth(label(value)), widest_column))
  end
  vim.ui.select(vim.list_extend(vim.list_slice(values), { now.switched[key] and { name = back } }), {
    prompt = "The " .. key .. " for this workspace" .. (key == "model" and " (prices per million tokens)" or ""),
    kind = "agentd",
    format_item = function(value)
      if value.name == back then
        return "as in the settings"
      end
      local gap = (" "):rep(column - vim.api.nvim_strwidth(label(value))) .. "  "
      return text.join(gap, label(value), text.brief(value.caption or "", 100))
    end,
  }, function(value)
    if value then
      set(client, key, value.name)
    end
  end)
end

---@param key agentd.Switchable
---@param list fun(client: vim.lsp.Client, now: agentd.Configuration, use: fun(values: agentd.Listing[]))
---@return fun(call: agentd.Call)
local function switch(key, list)
  return function(call)
    server.with(call.buf, function(client)
      if call.prompt then
        return set(client, key, call.prompt)
      end
      M.ask(client, function(now)
        list(client, now, function(values)
          pick(client, key, now, values)
        end)
      end)
    end)
  end
end

M.model = switch("model", function(client, now, use)
  server.execute(client, "agentd.models", { details = true }, function(listings)
    models = vim.tbl_map(function(listing)
      return listing.name
    end, listings)
    if #models == 0 and not now.switched.model then
      return notice.info("the provider lists no models. Name one: :Agentd model NAME")
    end
    use(listings)
  end)
end)

---@param names string[]
---@return agentd.Listing[]
local function without_captions(names)
  return vim.tbl_map(function(name)
    return { name = name }
  end, names)
end

M.effort = switch("effort", function(_, now, use)
  use(without_captions(now.efforts))
end)

M.approval = switch("approval", function(_, now, use)
  use(without_captions(now.approvals))
end)

---Completion cannot wait for the provider, so it has the models that were last listed.
---@return string[]
function M.models()
  return vim.list_extend({ back }, models)
end

---@return string[]
function M.efforts()
  local _, any = next(M.known)
  return vim.list_extend({ back }, any and any.efforts or { "off", "low", "medium", "high", "max" })
end

---@return string[]
function M.approvals()
  local _, any = next(M.known)
  return vim.list_extend({ back }, any and any.approvals or { "read-only", "ask", "edits", "contained", "auto" })
end

return M
