function Approve-FarmRollout {
    <#
    .SYNOPSIS
    Lets a rollout go on to its next environment.
    .DESCRIPTION
    The rollout must be awaiting approval.
    .EXAMPLE
    Approve-FarmRollout 3 | Wait-FarmRollout
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Rollout')]
    param(
        # The rollout, or its number.
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [Alias('RolloutId')] [ValidateNotNull()] $Id
    )
    process {
        try {
            foreach ($number in @($Id).ForEach({ Get-FarmId $_ Rollout })) {
                if ($PSCmdlet.ShouldProcess("rollout $number", 'Approve')) {
                    Invoke-FarmApi POST "rollouts/$number/approve" -As Rollout
                }
            }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
