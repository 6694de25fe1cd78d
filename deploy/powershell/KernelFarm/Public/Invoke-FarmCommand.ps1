function Invoke-FarmCommand {
    <#
    .SYNOPSIS
    Runs a script on every matching worker, in parallel.
    .DESCRIPTION
    Gives each worker's State, ExitCode, Stdout and Stderr as soon as it has finished. A script that
    fails is no error, but a pattern that matches nobody is. A worker takes part only with
    --allow-invoke, and the token needs the scope invoke.
    .EXAMPLE
    Invoke-FarmCommand -MachinePattern '*-windows-*' -ServiceEnvId UATEST -Script { Get-PSDrive C }
    .EXAMPLE
    Invoke-FarmCommand '*-linux-*' -ServiceEnvId PROD -File ./upgrade.sh -BatchSize 2
    #>
    [CmdletBinding(SupportsShouldProcess, DefaultParameterSetName = 'Script')]
    [OutputType('KernelFarm.CommandResult')]
    param(
        # A glob on the workers' names.
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [Alias('Name')] [string] $MachinePattern,

        # Text for the worker's shell; or a script block, which pwsh runs unless -Shell names another.
        [Parameter(ParameterSetName = 'Script', Mandatory, Position = 1)] [Alias('ScriptBlock')] [ValidateNotNullOrEmpty()] $Script,

        # A file on this machine that holds the script. pwsh runs a .ps1 file.
        [Parameter(ParameterSetName = 'File', Mandatory)] [string] $File,

        # Only the workers of this environment.
        [ValidateNotNullOrEmpty()] [string] $ServiceEnvId,

        # The shell. By default sh on Linux and pwsh on Windows.
        [ValidateNotNullOrEmpty()] [string] $Shell,

        # How long the script may run on each worker.
        [ValidateRange(1, [int]::MaxValue)] [int] $TimeoutSeconds,

        # How many workers run it at once. By default all.
        [ValidateRange(1, [int]::MaxValue)] [int] $BatchSize,

        # Lists the workers that it would reach, and runs nothing.
        [switch] $DryRun
    )
    process {
        try {
            $request = ConvertTo-FarmFields $PSBoundParameters MachinePattern, ServiceEnvId, Shell, TimeoutSeconds, BatchSize, DryRun
            $request.script = $File ? [IO.File]::ReadAllText((Resolve-FarmPath $File)).Replace("`r`n", "`n") : $Script -join "`n"
            if (-not $Shell -and ($Script -is [scriptblock] -or $File -like '*.ps1')) { $request.shell = 'pwsh' }
            if (-not $DryRun -and -not $PSCmdlet.ShouldProcess($MachinePattern, 'Run a script')) { return }

            $invocation = Invoke-FarmApi POST invocations $request
            if ($DryRun) { return $invocation.Results | Add-FarmType CommandResult }
            $reported = [Collections.Generic.HashSet[string]]::new()
            Wait-FarmResource "invocations/$($invocation.Id)" -As Invocation -Until { param($now) $now.Finished } -Show {
                param($now)
                Write-FarmWorkerProgress 'Running a script' $now.Results
                $now.Results.Where({ $_.State -notin 'pending', 'running' -and $reported.Add($_.Worker) }) | Add-FarmType CommandResult
            } | Where-Object { $_.PSObject.TypeNames -contains 'KernelFarm.CommandResult' }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
