-- The keys of the panel's two buffers.
local blocks = require("agentd.panel.blocks")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local session = require("agentd.panel.session")
local views = require("agentd.views")

local M = {}

---Returns where the shown session's files are. Until its copy is applied, the user's own lack its changes.
---@return agentd.Tree
local function tree_of_session()
  local workspace = session.shown.root --[[@as string]]
  local view = session.view()
  local copy = view and view.status.copy
  local is_in_copy = copy and require("agentd.copies").is_pending(copy)
  return { workspace = workspace, root = is_in_copy and copy and copy.path or workspace }
end

---Goes to the file that the cursor is on. It reports whether there is one.
---@return boolean
local function jump()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local block = blocks.at(row - 1)
  if not block then
    return false
  end
  local tree = tree_of_session()
  local paths, line = require("agentd.panel.reference").at(block, row - block.row, column + 1, tree)
  ---@param path string?
  local function go(path)
    if path then
      require("agentd.window").jump(path, line)
    end
    if path and require("agentd.copies").origin(0) then
      notice.info("this is the copy's file, and not your own")
    end
  end
  if #paths > 1 then
    vim.ui.select(paths, {
      prompt = "Several files have that name",
      kind = "agentd",
      format_item = function(path)
        return require("agentd.text").brief(vim.fs.relpath(tree.root, path) or path, 200)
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
  local line = block and block.lines[vim.fn.line(".") - block.row]
  if line and line.session then
    require("agentd.roster").show(session.shown.root, line.session)
  elseif on_head or not jump() then
    fold()
  end
end

---Offers to go back to the message under the cursor, or the one that led to what is there.
local function go_back()
  local view, block = session.view(), blocks.at(vim.fn.line(".") - 1)
  local above = view and block and vim.list_slice(view.rows, 1, block.index) or {}
  local row = vim.iter(above):rfind(function(candidate)
    return candidate.kind == "prompt"
  end)
  if not (view and row) then
    return notice.info("there is no message to go back to")
  end
  require("agentd.client").at(view.root, function(client)
    require("agentd.rewind").offer(client, view.session, row)
  end)
end

---Maps an arrow key to go through the history where it cannot move the cursor.
---@param buf integer
---@param key string
---@param direction 1|-1
---@param description string
local function map_history(buf, key, direction, description)
  local recall = ("<Cmd>lua require('agentd.panel.input').recall(%d, %d)<CR>"):format(buf, direction)
  vim.keymap.set({ "n", "i" }, key, function()
    local edge = direction == 1 and vim.fn.line("$") or 1
    return vim.fn.pumvisible() == 0 and vim.fn.line(".") == edge and recall or key
  end, { buffer = buf, expr = true, desc = description })
end

local function search_history()
  local messages = vim.iter(require("agentd.panel.history").all(session.shown.root)):rev():totable()
  if not messages[1] then
    return notice.info("you have sent nothing in this workspace yet")
  end
  vim.ui.select(messages, {
    prompt = "Earlier messages",
    kind = "agentd",
    format_item = function(message)
      return require("agentd.text").brief(message, math.max(vim.o.columns - 8, 20))
    end,
  }, function(message)
    if message then
      panel.hand_back(message)
    end
  end)
end

---@param buf integer
---@param keys [string, string|function, string][] The key, what it does, and its description.
local function map(buf, keys)
  vim.list_extend(keys, {
    { "q", panel.close, "Close the panel" },
    { "<C-c>", "<Cmd>Agentd stop<CR>", "Stop the run" },
    { "<S-Tab>", panel.switch_plan, "Turn planning on or off" },
    { "gs", "<Cmd>Agentd start<CR>", "Start the proposed plan" },
    { "gS", "<Cmd>Agentd start alone<CR>", "Start the proposed plan as an autonomous run" },
    { "gc", "<Cmd>Agentd isolate<CR>", "Turn working in a copy on or off" },
    { "gn", "<Cmd>Agentd new<CR>", "Start a new conversation" },
    { "gr", "<Cmd>Agentd runs<CR>", "Switch to another run" },
    { "gd", "<Cmd>Agentd diff copy<CR>", "Show the diff of the copy" },
    { "ga", "<Cmd>Agentd apply<CR>", "Apply the copy" },
    { "gR", "<Cmd>Agentd resolve<CR>", "Resolve the copy's conflict with the agent" },
    { "gD", "<Cmd>Agentd discard<CR>", "Discard the copy" },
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
    { "<CR>", fold_or_jump, "Unfold a call or reasoning, or go to a file or a run" },
    { "za", fold, "Fold or unfold" },
    { "u", go_back, "Go back to this message" },
    { "<C-r>", "<Cmd>Agentd redo<CR>", "Take back the last rewind or undo" },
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
    { "g/", search_history, "Pick an earlier message" },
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
  vim.keymap.set("i", "<S-Tab>", panel.switch_plan, { buffer = buf, desc = "Turn planning on or off" })
  map_history(buf, "<Up>", -1, "Go up, or recall an earlier message")
  map_history(buf, "<Down>", 1, "Go down, or recall a later message")
  vim.keymap.set("i", "<C-c>", function()
    return session.run() and "<Cmd>Agentd stop<CR>" or "<C-c>"
  end, { buffer = buf, expr = true, desc = "Stop the run, or else leave Insert mode" })
end

return M
