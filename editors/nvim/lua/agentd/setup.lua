-- Leads a new user to a program and a model.
local notice = require("agentd.notice")
local options = require("agentd.options")
local server = require("agentd.client")

local M = {}

---The repository that this plugin came in, which also has the program's source.
local source = vim.fs.normalize(debug.getinfo(1, "S").source:sub(2) .. "/../../../../..")

---Runs a command in a terminal window, which stays open if it fails.
---@param cmd string[]
---@param job table More options for jobstart().
---@param done? fun()
local function in_terminal(cmd, job, done)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = "wipe"
  vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buf, nowait = true, desc = "Close" })
  vim.api.nvim_open_win(buf, true, { split = "below", win = -1, style = "minimal" })
  job.term = true
  job.on_exit = function(_, status)
    if status == 0 then
      pcall(vim.api.nvim_buf_delete, buf, { force = true }) -- the user may have closed it
      vim.schedule(done or function() end)
    elseif vim.api.nvim_get_current_buf() == buf then
      vim.cmd.stopinsert() -- or the next key would close it, with the reason unread
    end
  end
  vim.fn.jobstart(cmd, job)
  vim.cmd.startinsert()
end

---@param question string
---@param yes string
---@param accept fun()
local function offer(question, yes, accept)
  vim.cmd.redraw()
  vim.ui.select({ yes, "Not now" }, { prompt = question, kind = "agentd" }, function(choice)
    if choice == yes then
      accept()
    end
  end)
end

---Returns why the plugin cannot build the program, if it cannot.
---@return string?
local function unbuildable()
  if vim.fn.isdirectory(source .. "/cmd/agentd") == 0 then
    return "the plugin came without the program's source. Install agentd as its README says"
  elseif vim.fn.executable("go") == 0 then
    return "the program is built with Go, which is not on PATH. Install Go, and try again"
  end
end

---@return boolean
local function is_ours_to_build()
  local cmd = vim.lsp.config.agentd.cmd
  return type(cmd) == "table" and (cmd[1] == options.built or cmd[1] == "agentd" and server.missing() ~= nil)
end

---@param done fun()
local function build(done)
  local why_not = unbuildable()
  if why_not then
    return notice.warn(why_not)
  end
  local cmd = { "go", "build", "-v", "-o", options.built, "./cmd/agentd" }
  in_terminal(cmd, { cwd = source, env = { CGO_ENABLED = "0" } }, done)
end

---Offers to build the program that is missing.
---@param done fun()
function M.offer_program(done)
  if is_ours_to_build() then
    offer("The agentd program is not installed.", "Build it with Go, from the plugin's folder", function()
      build(done)
    end)
  end
end

---@param root string
---@param done? fun()
local function choose_model(root, done)
  local config = vim.lsp.config.agentd --[[@as vim.lsp.Config]]
  if type(config.cmd) ~= "table" or config.cmd[2] ~= "lsp" then
    return notice.warn("the server has a command of your own, so run `agentd setup` in a terminal")
  end
  in_terminal({ config.cmd[1], "setup" }, { cwd = root, env = config.cmd_env }, function()
    server.at(root, function(client)
      require("agentd.choice").reset_model(client, done) -- a switch would hide what was just chosen
    end)
  end)
end

---Offers to choose the model that is missing.
---@param root string
---@param message string The server's.
---@param done? fun()
function M.offer_model(root, message, done)
  offer(require("agentd.text").brief(message, 300), "Choose a model now", function()
    choose_model(root, done)
  end)
end

---Builds the program if there is none, or if the plugin built it, and has a model chosen.
---@param call agentd.Call
function M.run(call)
  local function go_on()
    server.with(call.buf, function(client)
      choose_model(client.root_dir)
    end)
  end
  if not is_ours_to_build() then
    return go_on()
  elseif server.missing() then
    return build(go_on)
  end
  local rebuild = "Build the program again, after an update of the plugin"
  vim.ui.select({ "Choose a model", rebuild }, { prompt = "Set up agentd", kind = "agentd" }, function(choice)
    if choice == rebuild then
      build(function()
        notice.info("the program is built. Restart Neovim to use it")
      end)
    elseif choice then
      go_on()
    end
  end)
end

return M
