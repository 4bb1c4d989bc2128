-- Remembers the model, the effort, the approval mode and the isolation that the user has switched to in each workspace.
local M = {}

---@alias agentd.Switchable "model"|"effort"|"approval"
---@alias agentd.Switches { model?: string, effort?: string, approval?: string, isolated?: boolean }

---@type agentd.Switchable[]
M.keys = { "model", "effort", "approval" }

---This editor's own, which another editor in the same workspace must not change.
---@type table<string, agentd.Switches>
local current = {}

---@param root string
---@return string
local function file_of(root)
  return vim.fs.joinpath(vim.fn.stdpath("state"), "agentd", "switches", vim.fn.sha256(root) .. ".json")
end

---@param root string
---@return agentd.Switches
local function read(root)
  local found, stored = pcall(function()
    return vim.json.decode(vim.fn.readblob(file_of(root)))
  end)
  local switches = {}
  for _, key in ipairs(M.keys) do
    if found and type(stored) == "table" and type(stored[key]) == "string" then
      switches[key] = stored[key]
    end
  end
  if found and type(stored) == "table" and stored.isolated == true then
    switches.isolated = true
  end
  return switches
end

---@param root string
---@return agentd.Switches
function M.of(root)
  current[root] = current[root] or read(root)
  return current[root]
end

---@param root string
---@param switches agentd.Switches
function M.store(root, switches)
  current[root] = switches
  local file = file_of(root)
  local stored, why_not = pcall(function()
    vim.fn.mkdir(vim.fs.dirname(file), "p")
    vim.fn.writefile({ vim.json.encode(switches) }, file)
  end)
  if not stored then
    require("agentd.notice").pin(
      "this switch lasts only until Neovim exits: " .. tostring(why_not):gsub(".*E%d+: ", "")
    )
  end
end

return M
