function Start-FarmRollout {
    <#
    .SYNOPSIS
    Takes SDKs through environments, with a canary job in each.
    .DESCRIPTION
    In each environment in turn, the coordinator pushes the SDKs and builds the canary. It stops at
    the first failure. The rollout goes on without this session; pipe it to Wait-FarmRollout for its
    result.
    .EXAMPLE
    Start-FarmRollout @{ hip = '5.7.31921' } -ServiceEnvId UATEST, PROD -TrackId vexp -PatchId 122393
    .EXAMPLE
    Get-FarmSdk hiprt 2.0.2 | Start-FarmRollout -ServiceEnvId UATEST, PROD -TrackId vexp -NeedsApproval
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Rollout')]
    param(
        # The SDKs: objects with a Name and a Version, or a table of names and versions.
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [Alias('Sdks')] [object[]] $Sdk,

        # The environments, in order.
        [Parameter(Mandatory)] [Alias('ServiceEnvIds')] [string[]] $ServiceEnvId,

        # The canary's track.
        [Parameter(Mandatory)] [string] $TrackId,

        # The canary's pull request.
        [ValidateNotNullOrEmpty()] [Nullable[long]] $PatchId,

        # The canary's commit.
        [ValidateNotNullOrEmpty()] [string] $CommitId,

        # A glob on the names of the workers that take part.
        [ValidateNotNullOrEmpty()] [string] $MachinePattern = '*',

        # Waits for Approve-FarmRollout between environments.
        [switch] $NeedsApproval
    )
    begin { $versions = [Collections.Generic.List[object]]::new() }
    process { $versions.AddRange($Sdk) }
    end {
        try {
            $sdks = foreach ($each in $versions) { ConvertTo-FarmSdkVersion $each }
            $request = ConvertTo-FarmFields $PSBoundParameters TrackId, PatchId, CommitId, NeedsApproval
            $request.sdks = @($sdks | Select-Object name, version -Unique)
            $request.service_env_ids = @(Split-FarmList $ServiceEnvId)
            $request.machine_pattern = $MachinePattern
            $what = $request.sdks.ForEach({ "$($_.name) $($_.version)" }) -join ', '
            if ($PSCmdlet.ShouldProcess($ServiceEnvId -join ', ', "Roll out $what")) {
                Invoke-FarmApi POST rollouts $request -As Rollout
            }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
