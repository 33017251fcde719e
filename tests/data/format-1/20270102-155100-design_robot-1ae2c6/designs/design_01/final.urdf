<?xml version='1.0' encoding='utf-8'?>
<robot name="cart">
  <lab base="free" />
  <link name="deck">
    <inertial>
      <mass value="3.6" />
      <inertia ixx="0.01983" iyy="0.04908000000000001" izz="0.06675" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <box size="0.4 0.25 0.06" />
      </geometry>
      <material name="rgba 0.239 0.486 0.788 1">
        <color rgba="0.239 0.486 0.788 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <box size="0.4 0.25 0.06" />
      </geometry>
    </collision>
  </link>
  <link name="wheel_front_left">
    <inertial>
      <origin xyz="0 0.02 0" rpy="0 0 0" />
      <mass value="0.3694512960621597" />
      <inertia ixx="0.0005018380104844336" iyy="0.0009051556753522914" izz="0.0005018380104844336" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
      <material name="rgba 0.835 0.851 0.878 1">
        <color rgba="0.835 0.851 0.878 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
    </collision>
  </link>
  <link name="wheel_front_right">
    <inertial>
      <origin xyz="0 -0.02 0" rpy="0 0 0" />
      <mass value="0.3694512960621597" />
      <inertia ixx="0.0005018380104844336" iyy="0.0009051556753522914" izz="0.0005018380104844336" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 -0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
      <material name="rgba 0.835 0.851 0.878 1">
        <color rgba="0.835 0.851 0.878 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 -0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
    </collision>
  </link>
  <link name="wheel_rear_left">
    <inertial>
      <origin xyz="0 0.02 0" rpy="0 0 0" />
      <mass value="0.3694512960621597" />
      <inertia ixx="0.0005018380104844336" iyy="0.0009051556753522914" izz="0.0005018380104844336" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
      <material name="rgba 0.835 0.851 0.878 1">
        <color rgba="0.835 0.851 0.878 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
    </collision>
  </link>
  <link name="wheel_rear_right">
    <inertial>
      <origin xyz="0 -0.02 0" rpy="0 0 0" />
      <mass value="0.3694512960621597" />
      <inertia ixx="0.0005018380104844336" iyy="0.0009051556753522914" izz="0.0005018380104844336" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 -0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
      <material name="rgba 0.835 0.851 0.878 1">
        <color rgba="0.835 0.851 0.878 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 -0.02 0" rpy="-1.5707963267948966 -1.5707963267948966 0" />
      <geometry>
        <cylinder radius="0.07" length="0.04" />
      </geometry>
    </collision>
  </link>
  <joint name="wheel_front_left_joint" type="continuous">
    <parent link="deck" />
    <child link="wheel_front_left" />
    <origin xyz="0.14 0.125 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit effort="3.1" velocity="29" />
  </joint>
  <joint name="wheel_front_right_joint" type="continuous">
    <parent link="deck" />
    <child link="wheel_front_right" />
    <origin xyz="0.14 -0.125 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit effort="3.1" velocity="29" />
  </joint>
  <joint name="wheel_rear_left_joint" type="continuous">
    <parent link="deck" />
    <child link="wheel_rear_left" />
    <origin xyz="-0.14 0.125 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit effort="3.1" velocity="29" />
  </joint>
  <joint name="wheel_rear_right_joint" type="continuous">
    <parent link="deck" />
    <child link="wheel_rear_right" />
    <origin xyz="-0.14 -0.125 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit effort="3.1" velocity="29" />
  </joint>
</robot>
