-- Finds the files and the line that a place in the conversation refers to.
local styled = require("agentd.styled")

local M = {}

---A search must not hold Neovim up for long in a huge tree.
local most_entries = 200000

---Where the files that a session names are.
---@class agentd.Tree
---@field workspace string
---@field root string The workspace, or its copy. The agent sees that at the workspace's own path.

---@param words string Such as "main.go", "main.go:12:3" or "main.go#L12".
---@return string name
---@return integer? line
local function split(words)
  local name, line = words:match("^(.-)[:#]L?(%d+)")
  return name or words:gsub("[.,:;!?)]+$", ""), tonumber(line)
end

---@param name string
---@param tree agentd.Tree
---@return string[]
local function exactly(name, tree)
  if vim.fn.isabsolutepath(name) == 1 and tree.root ~= tree.workspace then
    local real = vim.uv.fs_realpath(tree.workspace) or tree.workspace
    name = vim.fs.relpath(tree.workspace, name) or vim.fs.relpath(real, name) or name
  end
  local path = vim.fn.isabsolutepath(name) == 1 and name or vim.fs.joinpath(tree.root, name)
  local stat = vim.uv.fs_stat(path)
  return stat and stat.type == "file" and { path } or {}
end

---@param dir string
---@return boolean
local function is_source(dir)
  local name = vim.fs.basename(dir)
  return not vim.startswith(name, ".") and name ~= "node_modules"
end

---Returns the files whose paths end in a name, as models and programs in a subfolder give them.
---@param name string
---@param tree agentd.Tree
---@return string[]
local function by_ending(name, tree)
  local found = {}
  if not name:find("^%S+%.%w+$") then
    return found -- it is just a word
  end
  local ending = "/" .. name:gsub("^%./", "")
  for path, type in vim.iter(vim.fs.dir(tree.root, { depth = math.huge, skip = is_source })):take(most_entries) do
    if type == "file" and vim.endswith(path, ending) then
      table.insert(found, vim.fs.joinpath(tree.root, path))
    end
  end
  table.sort(found)
  return found
end

---Returns what may name a file at a column, the likeliest first.
---@param line string
---@param column integer From 1.
---@param is_output boolean A line of a search's or a command's output is about one place, wherever the cursor is.
---@return string[]
local function names_at(line, column, is_output)
  local names = {}
  local traced, number = line:match('File "([^"]+)", line (%d+)')
  if traced then
    table.insert(names, traced .. ":" .. number)
  end
  -- Code spans, links and the user's context can hold spaces.
  for _, pattern in ipairs({
    "()`([^`]+)`()",
    "()%b[]%(<?([^)>]+)>?%)()",
    "()[@,] ([^,]+)()",
    -- Brackets can be part of a name, as in app/[id]/page.tsx, and also stand around it.
    "()([^%s`'\"<>*]+[%])][/.][^%s`'\"<>*]+)()",
    "()%(([^%s`'\"<>*]+[%])][/.][^%s`'\"<>*]+)()",
    "()([^%s`'\"()<>%[%]*]+)()",
  }) do
    for from, name, to in line:gmatch(pattern) do
      names[#names + 1] = from <= column and column < to and name or nil
    end
  end
  local start = is_output and line:match("^%s*([^:]+:%d+)")
  if start then
    local on_it = column <= select(2, line:find(start, 1, true))
    table.insert(names, on_it and 1 or #names + 1, start)
  end
  return names
end

---@param block agentd.Block
---@param row integer Of the block, from 1.
---@param column integer From 1.
---@param tree agentd.Tree
---@return string[] paths Several if the name fits them all.
---@return integer line
function M.at(block, row, column, tree)
  local call, line = block.call, block.lines[row] or {}
  if line.place then
    local path = line.place.path or call and call.path
    return path and exactly(path, tree) or {}, line.place.line
  end
  local names = names_at(styled.plain(line), column, call ~= nil and row > 1)
  for _, find in ipairs({ exactly, by_ending }) do
    for _, words in ipairs(names) do
      local name, number = split(words)
      local paths = find(name, tree)
      if paths[1] then
        return paths, number or call and name == call.path and call.line or 1
      end
    end
  end
  return call and call.path and exactly(call.path, tree) or {}, call and call.line or 1
end

return M
