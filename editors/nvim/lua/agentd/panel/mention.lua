-- Files that a message names with @. A name with spaces stands in double quotes.
local M = {}

---@class agentd.Mention
---@field path string
---@field from integer The byte of its @, from 1.
---@field to integer Its last byte.

---Returns how a file is written in a message.
---@param name string
---@return string
function M.of(name)
  return name:find("%s") and '@"' .. name .. '"' or "@" .. name
end

---@param line string
---@param at integer
---@return boolean
local function starts_word(line, at)
  return at == 1 or line:sub(at - 1, at - 1):find("[%s(]") ~= nil
end

---Returns the mention that is being typed at the end of some text.
---@param before string
---@return integer? from
---@return string? name As far as it goes.
function M.begun(before)
  for _, pattern in ipairs({ '()@"([^"]*)$', '^()@([^%s"]*)$', '.*%s%(?()@([^%s"]*)$' }) do
    local from, name = before:match(pattern)
    if from and starts_word(before, from) then
      return from, name
    end
  end
end

---@param root string
---@param name string
---@return string?
local function file_in(root, name)
  local path = vim.fs.normalize(vim.fs.joinpath(root, name), { expand_env = false })
  local stat = vim.fs.relpath(root, path) and vim.uv.fs_stat(path)
  return stat and stat.type == "file" and path or nil
end

---@param line string
---@param from integer Where an @ is.
---@param root string
---@return agentd.Mention?
local function mention_at(line, from, root)
  local quoted = line:match('^@"([^"]+)"', from)
  if quoted then
    local path = file_in(root, quoted)
    return path and { path = path, from = from, to = from + #quoted + 2 } or nil
  end
  local word = line:match("^@(%S*)", from)
  -- The sentence may go on right after the name.
  for _, name in ipairs({ word, (word:gsub("[.,:;!?)]+$", "")), word:match("^(.-):%d") }) do
    local path = file_in(root, name)
    if path then
      return { path = path, from = from, to = from + #name }
    end
  end
end

---Returns the mentions of the workspace's files. Any other @ is just text.
---@param message string
---@param root string
---@return agentd.Mention[]
function M.all(message, root)
  local found = {}
  local from = message:find("@", 1, true)
  while from do
    if starts_word(message, from) then
      found[#found + 1] = mention_at(message, from, root)
    end
    from = message:find("@", from + 1, true)
  end
  return found
end

return M
