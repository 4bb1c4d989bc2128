;;; agentd.el --- Use agentd through Eglot  -*- lexical-binding: t -*-
(require 'eglot)

(defclass agentd-server (eglot-lsp-server) ())

;; Eglot runs one server for a buffer, so name the modes in which that is to be agentd.
(add-to-list 'eglot-server-programs '((sh-mode text-mode) . (agentd-server "agentd" "lsp")))

;; A prompt would take whatever you are typing. The question stays open as a diagnostic.
(cl-defmethod eglot-handle-request ((_ agentd-server) (_ (eql window/showMessageRequest)) &key message &allow-other-keys)
  (message "%s" message)
  (jsonrpc-error :code -32601 :message "questions are answered with code actions"))

;; agentd waits to see its edit in the buffer, and Eglot would report that only when you pause.
(cl-defmethod eglot-handle-request :after ((server agentd-server) (_ (eql workspace/applyEdit)) &key &allow-other-keys)
  (dolist (buffer (eglot--managed-buffers server))
    (with-current-buffer buffer (eglot--signal-textDocument/didChange))))

;; Eglot would show only a percentage, which a run does not have.
(defvar agentd-progress nil)
(setq-default mode-line-format (cons '(agentd-progress ("agentd " (-45 . agentd-progress) " ")) (default-value 'mode-line-format)))
(cl-defmethod eglot-handle-notification ((_ agentd-server) (_ (eql $/progress)) &key value &allow-other-keys)
  (setq agentd-progress (and (equal (plist-get value :kind) "report") (plist-get value :message)))
  (force-mode-line-update t))

(defun agentd (command &optional prompt)
  "Send COMMAND to agentd, with PROMPT if it takes one, about the region or point."
  (interactive
   (let ((command (completing-read "agentd: " (append (eglot-server-capable :executeCommandProvider :commands) nil) nil t "agentd.")))
     (list command (and (member command '("agentd.ask" "agentd.auto" "agentd.send" "agentd.steer")) (read-string "Prompt: ")))))
  (let ((from (if (use-region-p) (region-beginning) (point)))
        (to (if (use-region-p) (region-end) (point))))
    (eglot-execute (eglot-current-server)
                   `(:title "agentd" :command ,command
                     :arguments [(:prompt ,(or prompt "") :uri ,(eglot-path-to-uri buffer-file-name)
                                  :range (:start ,(eglot--pos-to-lsp-position from) :end ,(eglot--pos-to-lsp-position to)))]))))
