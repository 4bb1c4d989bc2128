-- Switches the model and the approval mode for this editor's next runs.
local notice = require("agentd.notice")
local server = require("agentd.client")
local text = require("agentd.text")

local M = {}

---@class agentd.Configuration
---@field model string
---@field approval string
---@field approvals string[]
---@field problem? { kind: string, message: string }

---What each workspace's server last said.
---@type table<string, agentd.Configuration>
M.known = {}

---What the user has switched in each workspace. A new server is told of it again.
---@type table<string, table<string, string>>
local switched = {}

---@type string[]
local models = {}

---@param client vim.lsp.Client
---@param change table<string, string>
---@param done? fun(now: agentd.Configuration)
function M.configure(client, change, done)
  server.execute(client, "agentd.configure", change, function(now)
    M.known[client.root_dir] = now
    switched[client.root_dir] = vim.tbl_extend("force", switched[client.root_dir] or {}, change)
    require("agentd.panel").update()
    if done then
      done(now)
    end
  end)
end

---A restart must not loosen an approval mode behind the user's back.
---@param client vim.lsp.Client
function M.restore(client)
  if next(switched[client.root_dir] or {}) then
    M.configure(client, switched[client.root_dir])
  end
end

---@param key "model"|"approval"
---@param list fun(client: vim.lsp.Client, now: agentd.Configuration, use: fun(values: string[]))
---@return fun(call: agentd.Call)
local function switch(key, list)
  return function(call)
    server.with(call.buf, function(client)
      ---@param value string?
      local function set(value)
        if value then
          M.configure(client, { [key] = value }, function(now)
            notice.info(now.problem and now.problem.message or ("the %s is now %s"):format(key, now[key]))
          end)
        end
      end
      if call.prompt then
        return set(call.prompt)
      end
      M.configure(client, {}, function(now)
        list(client, now, function(values)
          vim.ui.select(values, {
            prompt = "The " .. key .. " for the next runs",
            kind = "agentd",
            format_item = function(value)
              return text.brief(value, 100) .. (value == now[key] and " (in use)" or "")
            end,
          }, set)
        end)
      end)
    end)
  end
end

M.model = switch("model", function(client, _, use)
  server.execute(client, "agentd.models", nil, function(names)
    models = names
    if #names == 0 then
      return notice.info("the provider lists no models. Name one: :Agentd model NAME")
    end
    use(names)
  end)
end)

M.approval = switch("approval", function(_, now, use)
  use(now.approvals)
end)

---Completion cannot wait for the provider, so it has the models that were last listed.
---@return string[]
function M.models()
  return models
end

---@return string[]
function M.approvals()
  local _, any = next(M.known)
  return any and any.approvals or { "read-only", "ask", "edits", "contained", "auto" }
end

return M
