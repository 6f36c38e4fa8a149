# Reports each command to Hardwon. The line in the profile has set $__hardwonHook, which says how to run the hook.
if (-not (Test-Path variable:global:__hardwon)) {
    $global:__hardwon = @{
        Session   = [guid]::NewGuid().ToString('n')
        Last      = [long]::MaxValue
        Directory = ''
        Terminal  = -not [Console]::IsInputRedirected
        Queue     = [Collections.Concurrent.BlockingCollection[object]]::new()
        Writer    = $null
    }

    # Starting a process takes longer than a prompt may wait, so a thread of its own does that.
    $global:__hardwon.Write = {
        param($state, $hook)
        $program, $arguments = $hook.Program, $hook.Arguments
        if ([IO.Path]::DirectorySeparatorChar -eq '/') {
            # So that the writer outlives a terminal that closes, and a Ctrl-C that is meant for the next command.
            $quoted = $program -replace '(\\*)"', '$1$1\"'
            $program, $arguments = '/bin/sh', ('-c "trap '''' HUP INT; exec \"$@\" >/dev/null" sh "' + $quoted + '" ' + $arguments)
        }
        foreach ($report in $state.Queue.GetConsumingEnumerable()) {
            try {
                $entry, $status, $directory, $off = $report
                $started, $ended = $entry.StartExecutionTime, $entry.EndExecutionTime | ForEach-Object {
                    ([DateTimeOffset]$_).ToUnixTimeMilliseconds().ToString().Insert(10, '.')
                }
                $fields = 'shell=pwsh', "session=$($state.Session)", "number=$($entry.Id)", "directory=$directory",
                    "terminal=$(if ($state.Terminal) { 1 })", "started=$started", "ended=$ended", "status=$status",
                    "command=$($entry.CommandLine)", ''
                $start = [Diagnostics.ProcessStartInfo]::new($program, $arguments)
                $start.UseShellExecute = $false
                $start.CreateNoWindow = $true
                $start.WorkingDirectory = [IO.Path]::GetPathRoot($PSHOME)
                $start.RedirectStandardInput = $start.RedirectStandardOutput = $start.RedirectStandardError = $true
                $start.Environment['HARDWON_OFF'] = $off
                if ($hook.Store) { $start.Environment['HARDWON_HOME'] = $hook.Store }
                $process = [Diagnostics.Process]::Start($start)
                $bytes = [Text.Encoding]::UTF8.GetBytes($fields -join [char]0)
                $process.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
                $process.StandardInput.Close()
                $process.Dispose()
            } catch {}
        }
    }

    $global:__hardwon.Report = {
        param($succeeded)
        try {
            $state = $global:__hardwon
            $entry = Microsoft.PowerShell.Core\Get-History -Count 1
            $last, $directory = $state.Last, $state.Directory
            $state.Last = if ($entry) { $entry.Id } else { 0 }
            $state.Directory = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
            if (-not $state.Writer) {
                $state.Writer = [powershell]::Create().AddScript($state.Write).AddArgument($state).AddArgument($global:__hardwonHook)
                $state.Writing = $state.Writer.BeginInvoke()
            }
            if ($state.Last -le $last -or $entry.CommandLine.StartsWith(' ')) { return }
            $status = 0
            if ($entry.ExecutionStatus -eq 'Stopped') {
                $status = 130
            } elseif (-not $succeeded) {
                # After a cmdlet's failure, $LASTEXITCODE is still that of some earlier program.
                $code = $ExecutionContext.SessionState.PSVariable.GetValue('global:LASTEXITCODE')
                $record = if ($global:Error.Count) { $global:Error[0] }
                $isCmdlet = $entry.ExecutionStatus -eq 'Failed' -or (
                    $record -is [Management.Automation.ErrorRecord] -and $record.InvocationInfo -and
                    $record.InvocationInfo.HistoryId -eq $entry.Id -and $record.FullyQualifiedErrorId -notmatch '^(Native|ProgramExited)'
                )
                $status = if ($code -and -not $isCmdlet) { $code } else { 1 }
            }
            # The next command may change this variable before the hook starts.
            $state.Queue.Add(@($entry, $status, $directory, "$env:HARDWON_OFF"))
        } catch {}
    }

    $global:__hardwon.WrapPrompt = {
        $global:__hardwon.Prompt = $function:prompt
        function global:prompt {
            $succeeded = $?
            & $global:__hardwon.Report $succeeded
            # The only way to make $? false again. An ignored error is neither shown nor kept.
            if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore }
            & $global:__hardwon.Prompt
        }
    }

    # Themes and virtual environments replace `prompt`, or spoil $? before they call it. The function
    # that reads the next line is left alone, and runs when the prompt has been drawn.
    if (Test-Path function:PSConsoleHostReadLine) {
        $global:__hardwon.ReadLine = $function:PSConsoleHostReadLine
        function global:PSConsoleHostReadLine {
            $succeeded = $?
            & $global:__hardwon.Report $succeeded
            if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore }
            & $global:__hardwon.ReadLine
        }
        if ($global:__hardwon.ReadLine.Module) {
            $global:__hardwon.ReadLine.Module.OnRemove = {
                Remove-Item function:PSConsoleHostReadLine -ErrorAction Ignore
                & $global:__hardwon.WrapPrompt
            }
        }
    } else {
        & $global:__hardwon.WrapPrompt
    }

    Register-EngineEvent PowerShell.Exiting -SupportEvent -Action {
        $global:__hardwon.Queue.CompleteAdding()
        if ($global:__hardwon.Writer) { $null = $global:__hardwon.Writing.AsyncWaitHandle.WaitOne(2000) }
    }
}
