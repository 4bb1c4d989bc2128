-- :checkhealth agentd
local M = {}

local function check_program()
  local missing, cmd = require("agentd.client").missing(), vim.lsp.config.agentd.cmd
  if missing then
    return vim.health.error(missing)
  elseif type(cmd) ~= "table" or #cmd < 2 or cmd[2] ~= "lsp" then
    return vim.health.info("the server has a command of your own: " .. vim.inspect(cmd))
  end
  local ran = vim.system({ cmd[1], "version" }, { text = true }):wait(5000)
  if ran.code == 0 and vim.startswith(ran.stdout, "agentd ") then
    vim.health.ok(("%s at %s"):format(vim.trim(ran.stdout), vim.fn.exepath(cmd[1])))
  else
    vim.health.error(("`%s version` did not answer as agentd does (status %d)"):format(cmd[1], ran.code), ran.stderr)
  end
end

---@param client vim.lsp.Client
local function check_model(client)
  local answer = client:request_sync("workspace/executeCommand", { command = "agentd.configure" }, 5000)
  local now = answer and answer.result
  if not now then
    vim.health.error("the server does not tell its model", "It may be older than the plugin: update the program")
  elseif now.problem then
    vim.health.error(now.problem.message, now.problem.kind == "no_model" and ":Agentd setup" or nil)
  else
    vim.health.ok(("%s, with approval %s"):format(now.model, now.approval))
  end
end

function M.check()
  vim.health.start("Options")
  local options, problems = require("agentd.options").get()
  for _, problem in ipairs(problems) do
    vim.health.error(problem, ":help agentd-options")
  end
  if #problems == 0 then
    vim.health.ok("they are valid; autosave is " .. (options.autosave and "on" or "off"))
  end

  vim.health.start("Program")
  check_program()

  vim.health.start("Workspaces")
  local clients = vim.lsp.get_clients({ name = "agentd" })
  for _, client in ipairs(clients) do
    vim.health.ok(("%s, open files: %d"):format(client.root_dir, vim.tbl_count(client.attached_buffers)))
    check_model(client)
  end
  if #clients == 0 then
    local _, why_not = require("agentd.root").of(vim.api.nvim_get_current_buf())
    vim.health.info(why_not or "no server is running; one starts when you open a file")
  end
  vim.health.info("the server's errors are logged in " .. vim.lsp.log.get_filename())
end

return M
