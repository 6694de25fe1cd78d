function Push-FarmSdk {
    <#
    .SYNOPSIS
    Releases an SDK to an environment, and installs it there ahead of need.
    .DESCRIPTION
    Waits for the online workers, and gives the State of each. Offline workers catch up later. An
    install that fails is also an error.
    .EXAMPLE
    Push-FarmSdk hip 5.7.32000 -ServiceEnvId UATEST -MachinePattern '*-windows-*'
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Install')]
    param(
        # The SDK's name.
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [string] $Name,

        # Its version.
        [Parameter(Mandatory, Position = 1, ValueFromPipelineByPropertyName)] [string] $Version,

        # The environment to release it to.
        [ValidateNotNullOrEmpty()] [string] $ServiceEnvId = 'LOCAL',

        # A glob on the names of the workers that install it now.
        [ValidateNotNullOrEmpty()] [string] $MachinePattern = '*',

        # Returns once the push has started.
        [switch] $NoWait
    )
    process {
        try {
            if (-not $PSCmdlet.ShouldProcess("$MachinePattern in $ServiceEnvId", "Push $Name $Version")) { return }
            $request = @{ name = $Name; version = $Version; service_env_id = $ServiceEnvId; machine_pattern = $MachinePattern }
            $push = Invoke-FarmApi POST pushes $request
            if (-not $NoWait) {
                $push = Wait-FarmResource "pushes/$($push.Id)" -As Push -Until { param($push) $push.Finished } -Show {
                    param($push) Write-FarmWorkerProgress "Pushing $Name $Version" $push.Workers
                }
            }
            $push.Workers | Add-Member @{ Name = $Name; Version = $Version } -PassThru | Add-FarmType Install
            foreach ($install in $push.Workers.Where({ $_.State -eq 'failed' })) {
                $message = "$($install.Worker) did not install $Name ${Version}: $($install.Message)"
                $PSCmdlet.WriteError((New-FarmError 'install-failed' $message '' $install))
            }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
