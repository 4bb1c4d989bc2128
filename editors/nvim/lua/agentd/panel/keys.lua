-- The keys of the panel's two buffers.
local blocks = require("agentd.panel.blocks")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local session = require("agentd.panel.session")
local views = require("agentd.views")

local M = {}

---Goes to the file that the cursor is on. It reports whether there is one.
---@return boolean
local function jump()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local block = blocks.at(row - 1)
  if not block then
    return false
  end
  local root = session.shown.root --[[@as string]]
  local paths, line = require("agentd.panel.reference").at(block, row - block.row, column + 1, root)
  ---@param path string?
  local function go(path)
    if path then
      require("agentd.window").jump(path, line)
    end
  end
  if #paths > 1 then
    vim.ui.select(paths, {
      prompt = "Several files have that name",
      kind = "agentd",
      format_item = function(path)
        return require("agentd.text").brief(vim.fs.relpath(root, path) or path, 200)
      end,
    }, go)
  else
    go(paths[1])
  end
  return paths[1] ~= nil
end

---Reports whether a block is a row that can be unfolded.
---@param block agentd.Block
---@return boolean
local function folds(block)
  return block.call ~= nil or block.kind == "reasoning"
end

local function fold()
  local block = blocks.head_at(vim.fn.line(".") - 1)
  local view = session.view()
  if not (view and block and (folds(block) or block.kind == "plan")) then
    return
  end
  local unfolded = session.shown.unfolded
  if folds(block) then
    unfolded[block.index] = not unfolded[block.index]
    views.touch(view, block.index)
  else
    unfolded.plan = not unfolded.plan
  end
  vim.api.nvim_win_set_cursor(0, { block.row + 1, 0 })
  require("agentd.panel.scroll").stay()
  panel.update()
end

local function fold_or_jump()
  local block = blocks.at(vim.fn.line(".") - 1)
  local on_head = block and folds(block) and block.row == vim.fn.line(".") - 1
  if on_head or not jump() then
    fold()
  end
end

---@param buf integer
---@param keys [string, string|function, string][] The key, what it does, and its description.
local function map(buf, keys)
  vim.list_extend(keys, {
    { "q", panel.close, "Close the panel" },
    { "<C-c>", "<Cmd>Agentd stop<CR>", "Stop the run" },
    { "g?", "<Cmd>help agentd-panel<CR>", "Show the panel's keys" },
  })
  for _, key in ipairs(keys) do
    vim.keymap.set("n", key[1], key[2], { buffer = buf, nowait = true, desc = key[3] })
  end
end

---@param buf integer
function M.conversation(buf)
  local function type_here()
    panel.open(true)
  end
  map(buf, {
    { "<CR>", fold_or_jump, "Unfold a call or reasoning, or go to a file" },
    { "za", fold, "Fold or unfold" },
    { "i", type_here, "Type a message" },
    { "a", type_here, "Type a message" },
    {
      "gf",
      function()
        if not jump() then
          notice.info("there is no file under the cursor")
        end
      end,
      "Go to the file",
    },
  })
end

---@param buf integer
function M.input(buf)
  map(buf, {
    { "<CR>", panel.send, "Send" },
    {
      "gx",
      function()
        require("agentd.panel.input").drop_context()
        panel.update()
      end,
      "Drop the context",
    },
  })
  vim.keymap.set({ "n", "i" }, "<C-s>", panel.send, { buffer = buf, desc = "Send" })
  vim.keymap.set("i", "<C-c>", function()
    return session.run() and "<Cmd>Agentd stop<CR>" or "<C-c>"
  end, { buffer = buf, expr = true, desc = "Stop the run, or else leave Insert mode" })
end

return M
